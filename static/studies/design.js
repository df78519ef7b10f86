// The forms of a design, and the sample beside its outline.

const all = (selector) => document.querySelectorAll(selector);
const named = (name) => document.querySelector(`[name="${name}"]`);

// <div data-when="FIELD OTHER" data-is="one two"> is shown only while one of those fields has one of those
// values, or takes its value from elsewhere. * is any value but empty and 0.
function showWhatApplies() {
  for (const part of all("[data-when]")) {
    const wanted = part.dataset.is.split(" ");
    const fits = (value) => (wanted[0] === "*" ? value && value !== "0" : wanted.includes(value));
    const applies = (name) => named(`${name}_from`)?.value || fits(named(name).value);
    part.hidden = !part.dataset.when.split(" ").some(applies);
  }
  for (const row of all(".filter-row")) {
    const [column, sign, value, clear] = row.children;
    const list = [...all("datalist[data-column]")].find((each) => each.dataset.column === column.value);
    value.setAttribute("list", list?.id ?? "");
    sign.hidden = value.hidden = clear.hidden = !column.value && !value.value;
  }
}

function clear(row) {
  for (const field of row.querySelectorAll("[name]")) field.value = "";
  return row;
}

// After Back a browser fills a form in again, but knows nothing of lines that were added to its tables.
function rememberRows(rows) {
  const values = [...rows.children].map((row) => [...row.querySelectorAll("[name]")].map((each) => each.value));
  history.replaceState({ ...history.state, [rows.querySelector("[name]").name]: values }, "");
}

function restoreRows() {
  if (performance.getEntriesByType("navigation")[0]?.type !== "back_forward") return;
  for (const [name, values] of Object.entries(history.state ?? {})) {
    const first = named(name).parentElement;
    const rows = values.map((own) => {
      const row = first.cloneNode(true);
      row.querySelectorAll("[name]").forEach((field, index) => (field.value = own[index]));
      return row;
    });
    first.parentElement.replaceChildren(...rows);
  }
}

addEventListener("pageshow", () => {
  restoreRows();
  showWhatApplies();
});

document.addEventListener("input", ({ target }) => {
  if (target.closest(".rows")) rememberRows(target.closest(".rows"));
  showWhatApplies();
});

document.addEventListener("change", ({ target }) => {
  if (target.dataset.inserts) {
    const text = document.getElementById(target.dataset.inserts);
    text.setRangeText(target.value, text.selectionStart, text.selectionEnd, "end");
    text.focus();
    target.value = "";
  }
  if (target.matches(".filter-row > :first-child") && !target.value) clear(target.parentElement);
  showWhatApplies();
});

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-adds]")) {
    const rows = target.previousElementSibling;
    rows.appendChild(clear(rows.lastElementChild.cloneNode(true))).firstElementChild.focus();
  } else if (target.matches("[data-clears]")) {
    const [row, rows] = [clear(target.parentElement), target.closest(".rows")];
    if (rows.children.length > 1) row.remove();
    rememberRows(rows);
  }
  showWhatApplies();
});

// The sample participant stays the same while their design is being changed.
document.addEventListener("htmx:configRequest", ({ detail: { elt, parameters, triggeringEvent } }) => {
  if (elt.id !== "sample") return;
  const key = `sample ${location.pathname}`;
  delete parameters.csrfmiddlewaretoken; // which has no place in an address
  if (triggeringEvent?.type === "change") {
    if (triggeringEvent.target.name !== "page") delete parameters.page;
    const { condition, cell, right, visit } = Object.fromEntries(parameters.entries());
    sessionStorage.setItem(key, JSON.stringify({ condition, cell, right, visit }));
  } else {
    Object.assign(parameters, JSON.parse(sessionStorage.getItem(key)));
  }
});
