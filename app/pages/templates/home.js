const byId = (id) => document.getElementById(id);
const form = document.querySelector("form");
let running;

function addStep(text) {
  byId("progress").append(Object.assign(document.createElement("li"), { textContent: text }));
}

function offer(link, content, type) {
  URL.revokeObjectURL(link.href);
  link.hidden = !content;
  if (content) link.href = URL.createObjectURL(new Blob([content], { type }));
}

function show({ page, trace }) {
  const main = new DOMParser().parseFromString(page, "text/html").querySelector("main");
  const hide = main.querySelector(".hide");
  if (hide) hide.checked = byId("hints-first").checked;
  byId("result").replaceChildren(main);
  offer(byId("save-page"), page, "text/html");
  offer(byId("save-trace"), trace, "application/json");
}

async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part; !(part = await reader.read()).done; ) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

async function send(address, body) {
  running = new AbortController();
  setBusy(true);
  byId("error").textContent = "";
  try {
    const response = await fetch(address, { method: "POST", body, signal: running.signal });
    if (!response.ok) return void (byId("error").textContent = await response.text());
    byId("result").replaceChildren();
    byId("save-page").hidden = byId("save-trace").hidden = true;
    if (address === "solve") addStep(form.dataset.loading);
    for await (const event of events(response)) event.step ? addStep(event.step) : show(event);
  } catch {
    byId("error").textContent = running.signal.aborted ? form.dataset.stopped : form.dataset.gone;
  } finally {
    setBusy(false);
  }
}

function setBusy(busy) {
  byId("solve").disabled = byId("open").disabled = busy;
  byId("stop").hidden = !busy;
  byId("progress").replaceChildren();
}

form.onsubmit = (event) => {
  event.preventDefault();
  send("solve", byId("problem").value);
};
byId("problem").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("solve").click();
};
byId("stop").onclick = () => running.abort();
byId("open").onchange = async ({ target }) => {
  if (target.files.length) await send(`open?name=${encodeURIComponent(target.files[0].name)}`, target.files[0]);
  target.value = "";
};
