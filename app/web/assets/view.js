// Draws the tree that elements.py sends. A string only ever becomes a text node.

const OWN_STATE = ["open", "data-state"];

// Changes the nodes in place, so that focus, scrolling and opened details survive a redraw.
function draw(parent, nodes, revealed) {
  nodes.forEach((node, place) => {
    const isText = typeof node === "string";
    let current = parent.childNodes[place];
    const fits = isText
      ? current?.nodeType === Node.TEXT_NODE
      : current?.localName === node[0] && current.dataset.key === node[1]["data-key"];
    if (!fits) {
      const made = isText ? document.createTextNode("") : document.createElement(node[0]);
      current ? current.replaceWith(made) : parent.append(made);
      current = made;
    }
    if (isText) {
      if (current.data !== node) current.data = node;
      return;
    }
    const [, attributes, children] = node;
    if (attributes["data-reveal"] && attributes["data-reveal"] !== current.dataset.reveal) revealed.push(current);
    for (const name of current.getAttributeNames()) {
      if (!(name in attributes) && !OWN_STATE.includes(name) && !current.popover) current.removeAttribute(name);
    }
    for (const [name, value] of Object.entries(attributes)) {
      const isTheUsers = fits && OWN_STATE.includes(name);
      if (!isTheUsers && current.getAttribute(name) !== value) current.setAttribute(name, value);
    }
    draw(current, children, revealed);
  });
  while (parent.childNodes.length > nodes.length) parent.lastChild.remove();
}

// Inside a box that scrolls, only that box moves.
async function reveal(element) {
  const box = element.closest(".scrolls");
  if (!box) return element.scrollIntoView({ block: "nearest" });
  await Promise.allSettled([...box.querySelectorAll("img")].map((image) => image.decode()));
  const offset = element.getBoundingClientRect().top - box.getBoundingClientRect().top;
  box.scrollTop += offset - box.clientHeight / 3;
}

// Shows the newest answer from its beginning.
function follow(box) {
  const newest = box.querySelector("article:last-of-type");
  if (newest) box.scrollTop += newest.getBoundingClientRect().top - box.getBoundingClientRect().top;
}

async function copy(button) {
  try {
    await navigator.clipboard.writeText(button.dataset.copy);
    button.dataset.state = "Copied";
  } catch {
    button.dataset.state = "The browser refused";
  }
  setTimeout(() => delete button.dataset.state, 2000);
}

async function download(button) {
  const menu = button.closest("[data-export]");
  button.dataset.state = "Preparing…";
  try {
    const password = menu.querySelector("input").value;
    const body = JSON.stringify({ ...JSON.parse(menu.dataset.export), format: button.dataset.format, password });
    const reply = await fetch("/download", { method: "POST", body });
    if (!reply.ok) throw new Error(await reply.text());
    const link = document.createElement("a");
    link.href = URL.createObjectURL(await reply.blob());
    link.download = reply.headers.get("Content-Disposition").match(/filename="(.*)"/)[1];
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
    delete button.dataset.state;
    button.parentElement.hidePopover();
  } catch (error) {
    button.dataset.state = error.message;
  }
}

// One request for all the files. It goes on if the user turns to another page.
function upload(zone, files) {
  if (!files.length) return;
  const terms = JSON.parse(zone.dataset.upload);
  if (files.length > terms.files || files.reduce((sum, file) => sum + file.size, 0) > terms.bytes) {
    zone.dataset.state = terms.refusal;
    return;
  }
  const form = new FormData();
  form.append("library", terms.library);
  form.append("password", zone.querySelector("[type=password]").value);
  for (const file of files) {
    form.append("name", file.name);
    form.append("file", file, "file");
  }
  const warn = (event) => event.preventDefault();
  addEventListener("beforeunload", warn);
  const request = new XMLHttpRequest();
  zone.dataset.state = "Sending…";
  request.upload.onprogress = ({ loaded, total }) => (zone.dataset.state = `Sending… ${Math.floor((100 * loaded) / total)}%`);
  request.onloadend = () => {
    removeEventListener("beforeunload", warn);
    document.querySelector("[data-refresh]")?.click();
    if (request.status === 202) return delete zone.dataset.state;
    const cause = request.responseText || "A file could not be opened, or Quoth has stopped. For a folder, use “Add a folder”.";
    zone.dataset.state = `Nothing was added. ${cause}`;
    if (!zone.isConnected) alert(zone.dataset.state);
  };
  request.open("POST", "/upload");
  request.send(form);
}

function enlarge(image) {
  const dialog = document.createElement("dialog");
  dialog.className = "enlarged";
  dialog.append(image.cloneNode());
  dialog.onclick = () => dialog.close();
  dialog.onkeydown = (event) => event.stopPropagation();
  dialog.onclose = () => dialog.remove();
  image.closest(".q").parentElement.append(dialog);
  dialog.showModal();
  const anchor = image.nextElementSibling;
  if (anchor) dialog.scrollTop = (anchor.offsetTop / image.height) * dialog.scrollHeight - dialog.clientHeight / 3;
}

// Below its button if there is room, else above.
function openMenu(button) {
  const choices = button.nextElementSibling;
  choices.showPopover();
  const { top, bottom, right } = button.getBoundingClientRect();
  const fitsBelow = bottom + choices.offsetHeight < innerHeight;
  choices.style.top = `${Math.max(fitsBelow ? bottom : top - choices.offsetHeight, 8)}px`;
  choices.style.left = `${Math.max(right - choices.offsetWidth, 8)}px`;
}

export default function ({ data, parentElement, setTriggerValue }) {
  let root = parentElement.querySelector(":scope > .q");
  if (!root) {
    root = parentElement.appendChild(document.createElement("div"));
    root.className = "q";
  }
  const revealed = [];
  const followed = root.querySelector("[data-follow]")?.dataset.follow;
  draw(root, data.tree, revealed);
  revealed.forEach(reveal);
  const conversation = root.querySelector("[data-follow]");
  if (conversation && conversation.dataset.follow !== followed) follow(conversation);
  root.onchange = ({ target }) => {
    if (target.type !== "file") return;
    upload(target.closest("[data-upload]"), [...target.files]);
    target.value = "";
  };
  root.ondragover = (event) => void (event.target.closest("[data-upload]") && event.preventDefault());
  root.ondrop = (event) => {
    const zone = event.target.closest("[data-upload]");
    if (!zone) return;
    event.preventDefault();
    upload(zone, [...event.dataTransfer.files]);
  };
  root.onclick = ({ target }) => {
    const clicked = target.closest("button");
    if (clicked?.dataset.action) setTriggerValue("click", JSON.parse(clicked.dataset.action));
    else if (clicked?.dataset.copy) copy(clicked);
    else if (clicked?.dataset.opensMenu) openMenu(clicked);
    else if (clicked?.dataset.format) download(clicked);
    else if (clicked?.dataset.enlarges) enlarge(clicked.querySelector("img"));
  };
}
