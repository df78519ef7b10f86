const bring = document.getElementById("bring");
if (bring) {
  const file = bring.elements.file;
  const forget = document.getElementById("forget-file");
  file.addEventListener("change", () => {
    forget.hidden = !file.files.length;
    bring.elements.kept?.remove();
    if (bring.elements.title) bring.elements.title.placeholder = file.files[0]?.name.replace(/\.\w+$/, "") ?? "";
  });
  forget.addEventListener("click", () => {
    file.value = "";
    file.dispatchEvent(new Event("change", { bubbles: true }));
    file.focus();
  });

  // The server keeps a large file, so only its first request carries it.
  bring.addEventListener("htmx:configRequest", ({ detail }) => bring.elements.kept && detail.formData.delete("file"));
  bring.addEventListener("htmx:beforeSend", ({ detail }) => {
    const sending = document.getElementById("sending");
    const show = (share) => {
      sending.hidden = share === 1;
      sending.value = share;
      document.getElementById("activity").textContent = sending.hidden ? "Reading…" : "Sending…";
    };
    show(1);
    detail.xhr.upload.addEventListener("progress", ({ loaded, total }) => show(loaded / total));
  });

  // A file may bring a title of its own.
  bring.addEventListener("htmx:afterSwap", () => {
    const own = bring.querySelector("[data-title]")?.dataset.title;
    if (own && bring.elements.title) bring.elements.title.placeholder = own;
  });

  // Typing has previewed it already. Another preview on leaving it would move Save from under a click.
  bring.elements.text.addEventListener("change", (event) => event.stopPropagation());
  // A preview that falls due during a save would replace that request.
  bring.addEventListener("htmx:confirm", (event) => bring.elements.save.disabled && event.preventDefault());
  // The reason for a refused save is at the top of the preview, which may be off the screen.
  bring.addEventListener("htmx:afterSettle", ({ detail }) => {
    if (detail.requestConfig.elt !== bring) return;
    bring.querySelector("[role=alert]")?.scrollIntoView({ block: "center" });
  });

  const failures = {
    0: "It could not be sent. Check your connection. If the file has changed since you chose it, choose it again.",
    400: "That is too much to paste. Save it as a file, and choose that.",
    413: "That is larger than this server accepts.",
    429: "That is a great many previews at once. Please try again in a minute.",
  };
  for (const name of ["htmx:sendError", "htmx:responseError"]) {
    bring.addEventListener(name, (event) => {
      if (event.detail.xhr.status === 401) return; // melil.js says that the login has ended
      event.preventDefault();
      const notice = Object.assign(document.createElement("p"), { className: "notice bad", role: "alert" });
      notice.textContent = failures[event.detail.xhr.status] ?? "That did not work. Reload the page and try again.";
      document.getElementById("preview").replaceChildren(notice);
    });
  }
}

// Turning the page or searching would drop unsaved edits.
const editor = document.querySelector("[data-guard]");
editor?.addEventListener("input", () => (editor.dataset.guard = "changed"));
editor?.addEventListener("submit", () => (editor.dataset.guard = ""));
addEventListener("beforeunload", (event) => editor?.dataset.guard && event.preventDefault());

// A field's button adds a file to the form's one input, since Django counts empty inputs against its limit.
editor?.addEventListener("click", ({ target }) => {
  if (!target.matches(".attach")) return;
  const all = editor.elements.files;
  const picker = Object.assign(document.createElement("input"), { type: "file", accept: all.accept });
  picker.addEventListener("change", () => attach(picker.files[0], target.parentElement, all));
  picker.click();
});

function attach(file, place, all) {
  const field = place.querySelector("input");
  let name = file.name.replace(/[&<>"|\\[\]]/g, "-");
  // A phone calls every photo image.jpg.
  if (/^(image|audio)\./i.test(name) || [...all.files].some((each) => each.name === name)) {
    name = name.replace(/(\.\w+)?$/, `-${Date.now().toString(36)}$1`);
  }
  const sent = new DataTransfer();
  for (const each of [...all.files, new File([file], name)]) sent.items.add(each);
  all.files = sent.files;

  // It takes the place of the first answer's picture or sound, if that has one.
  const isSound = file.type.startsWith("audio/");
  const former = isSound ? /<audio[^>]*><\/audio>|\[sound:[^\]]*\]/ : /<img[^>]*>/;
  const [, first, others] = field.value.match(/^((?:\\.|[^|])*)(.*)$/);
  const mention = isSound ? `[sound:${name}]` : `<img src="${name}">`;
  field.value = `${first.replace(former, "").trim()} ${mention}`.trim() + others;
  field.dispatchEvent(new Event("input", { bubbles: true }));

  const note = place.querySelector(".saved") ?? place.appendChild(document.createElement("div"));
  Object.assign(note, { className: "saved muted", textContent: `${name} is sent when you save.` });
}
