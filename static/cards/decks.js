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

// A cell's pictures and sounds are tags in its field. Those before or after the words are shown as themselves.
const TAG = /<img[^>]*>|<audio[^>]*><\/audio>|\[sound:[^\]]*\]/g;
const BREAKS = "(?:\\s|<br>)*";
const CELL = new RegExp(`^((?:(?:${TAG.source})${BREAKS})*)(.*?)((?:${BREAKS}(?:${TAG.source}))*)$`);
const nameIn = (tag) => tag.match(/(?:src="|\[sound:)([^"\]]*)/)?.[1] ?? tag;
const isPicture = (tag) => tag.startsWith("<img");
const firstAndOthers = (answers) => answers.match(/^((?:\\.|[^|])*)(.*)$/).slice(1);

// The form sends a hidden twin of the field, which keeps its very text until something is changed.
class Attachments {
  constructor(place) {
    this.place = place;
    this.field = place.querySelector("input");
    this.hasSeveral = place.matches(".answer");
    const [first, others] = this.split();
    const [, before, words, after] = first.match(CELL);
    const pieces = (tags) => tags.match(new RegExp(`${BREAKS}(?:${TAG.source})${BREAKS}`, "g")) ?? [];
    [this.before, this.after] = [pieces(before), pieces(after)];
    const { name, value } = this.field;
    this.sent = Object.assign(document.createElement("input"), { type: "hidden", name, value });
    this.list = Object.assign(document.createElement("div"), { className: "attached" });
    this.field.removeAttribute("name");
    this.field.value = words + others;
    this.field.addEventListener("input", () => this.write());
    place.append(this.sent, this.list);

    const saved = place.querySelector(".saved");
    for (const piece of [...this.before, ...this.after]) {
      const drawn = saved?.querySelector(`[src$="${CSS.escape(nameIn(piece))}"]`);
      this.show(piece, drawn?.closest(".picture, .sound") ?? nameIn(piece));
    }
    if (!saved?.querySelector(":not(br)")) saved?.remove();
  }

  split() {
    return this.hasSeveral ? firstAndOthers(this.field.value) : [this.field.value, ""];
  }

  write() {
    const [first, others] = this.split();
    this.sent.value = [...this.before, first, ...this.after].join("").trim() + others;
    editor.dataset.guard = "changed";
  }

  show(piece, shown) {
    const remove = Object.assign(document.createElement("button"), { type: "button", className: "icon close" });
    remove.ariaLabel = `Remove the ${isPicture(piece.match(TAG)[0]) ? "picture" : "sound"}`;
    remove.addEventListener("click", () => {
      this.drop(piece);
      this.field.focus();
    });
    const chip = document.createElement("span");
    chip.dataset.piece = piece;
    chip.append(shown, remove);
    this.list.append(chip);
  }

  drop(piece) {
    [this.before, this.after] = [this.before, this.after].map((all) => all.filter((each) => each !== piece));
    for (const chip of [...this.list.children]) if (chip.dataset.piece === piece) chip.remove();
    this.write();
  }

  // It takes the place of the cell's picture or sound, if that has one.
  add(tag, shown) {
    const former = [...this.before, ...this.after].find((each) => isPicture(each.match(TAG)[0]) === isPicture(tag));
    if (former) this.drop(former);
    this.after.push(` ${tag}`);
    this.show(` ${tag}`, shown);
    this.write();
  }
}

for (const button of editor?.querySelectorAll(".attach") ?? []) {
  const place = button.parentElement;
  let attachments = place.querySelector("input").value.match(TAG) && new Attachments(place);
  button.addEventListener("click", () => {
    const picker = Object.assign(document.createElement("input"), { type: "file" });
    picker.accept = editor.elements.files.accept;
    picker.addEventListener("change", () => attach(picker.files[0], (attachments ??= new Attachments(place))));
    picker.click();
  });
}

// The file joins the form's one input, since Django counts empty inputs against its limit.
function attach(file, attachments) {
  const all = editor.elements.files;
  let name = file.name.replace(/[&<>"|\\[\]]/g, "-");
  // A phone calls every photo image.jpg.
  if (/^(image|audio)\./i.test(name) || [...all.files].some((each) => each.name === name)) {
    name = name.replace(/(\.\w+)?$/, `-${Date.now().toString(36)}$1`);
  }
  const sent = new DataTransfer();
  for (const each of [...all.files, new File([file], name)]) sent.items.add(each);
  all.files = sent.files;

  if (file.type.startsWith("audio/")) return attachments.add(`[sound:${name}]`, name);
  const picture = Object.assign(new Image(), { className: "picture", alt: name });
  const reader = new FileReader(); // the content policy allows data addresses, and no blobs
  reader.addEventListener("load", () => (picture.src = reader.result));
  reader.readAsDataURL(file);
  attachments.add(`<img src="${name}">`, picture);
}
