// <form data-in-address>: its fields are kept in the address, so that Back and reload bring the same results.
document.addEventListener("change", ({ target: { form } }) => {
  if (!form || !("inAddress" in form.dataset)) return;
  const chosen = [...new FormData(form)].filter(([, value]) => value);
  history.replaceState(null, "", `?${new URLSearchParams(chosen)}`);
});
