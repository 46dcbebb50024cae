const byId = (id) => document.getElementById(id);
const form = document.querySelector("form");
const hide = form.querySelector(".hide");
const chosen = new URLSearchParams(location.search).get("lang");
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const parsed = (html, selector) => new DOMParser().parseFromString(html, "text/html").querySelector(selector);
let running, shown;

function address(path, values = {}) {
  const languages = { ui: document.documentElement.lang, ...(chosen && { lang: chosen }) };
  return `${path}?${new URLSearchParams({ ...values, ...languages })}`;
}

function offerDownloads() {
  byId("downloads").hidden = !shown;
  for (const link of byId("downloads").children) {
    link.href = address(`solves/${shown}/${link.dataset.kind}`, hide.checked ? { hidden: 1 } : {});
  }
}

function remember(name) {
  shown = name;
  if (location.hash !== (name ? `#solve=${name}` : "")) history.pushState(null, "", name ? `#solve=${name}` : location.search || "/");
  offerDownloads();
}

function show({ page, name, problem, files = [], canAsk }) {
  const main = parsed(page, "main");
  main.querySelector(".switch")?.remove(); // The switch above serves every solve.
  byId("result").replaceChildren(main);
  if (problem) byId("problem").value = problem;
  for (const link of byId("downloads").children) link.hidden = !files.includes(link.dataset.kind);
  byId("follow-up").hidden = !canAsk;
  byId("said").replaceChildren();
  remember(name);
  const outcome = hide.checked ? null : main.querySelector(".answer");
  byId("announcement").textContent = outcome?.innerText ?? form.dataset.ready;
}

function handle(event) {
  byId("retry").textContent = event.retry ?? "";
  if (event.step) byId("progress").append(element("li", { textContent: event.step }));
  if (event.count) byId("progress").replaceChildren(element("li", { textContent: event.count }));
  if (event.error) byId("error").textContent = event.error;
  if (event.writing) byId("writing").textContent = event.writing;
  if (event.page) show(event);
  for (const textContent of event.said ?? []) byId("said").append(element("li", { textContent }));
  if (event.waiting) document.querySelectorAll("#result .spoiler").forEach((part) => part.remove()); // No answer yet.
  if (event.article) {
    const article = parsed(event.article, "article");
    byId(article.id).replaceWith(article);
  }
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

async function send(to, body, firstStep, keepsPage = false) {
  if (running) return;
  setRunning(new AbortController());
  byId("error").textContent = byId("announcement").textContent = "";
  if (firstStep) handle({ step: firstStep });
  try {
    const response = await fetch(to, { method: body === undefined ? "GET" : "POST", body, signal: running.signal });
    if (!response.ok) return void (byId("error").textContent = await response.text());
    if (!keepsPage) {
      byId("result").replaceChildren();
      byId("follow-up").hidden = true;
      shown = undefined;
      offerDownloads();
    }
    for await (const event of events(response)) handle(event);
  } catch {
    byId("error").textContent = running.signal.aborted ? form.dataset.stopped : form.dataset.gone;
  } finally {
    setRunning(undefined);
    listEarlier();
  }
}

function setRunning(controller) {
  running = controller;
  byId("solve").ariaDisabled = Boolean(running); // A button that is really disabled would lose the focus.
  if (!running && document.activeElement === byId("stop")) byId("solve").focus();
  byId("stop").disabled = !running;
  byId("progress").replaceChildren();
  byId("retry").textContent = byId("writing").textContent = "";
}

async function listEarlier() {
  const solves = await fetch("solves").then((response) => response.json()).catch(() => []);
  const items = solves.map(({ name, title }) => {
    const item = element("li");
    item.append(element("a", { href: `#solve=${name}`, textContent: title }));
    return item;
  });
  byId("earlier").hidden = !items.length;
  byId("earlier").querySelector("ul").replaceChildren(...items);
}

function openAddressed() {
  const name = new URLSearchParams(location.hash.slice(1)).get("solve");
  if (name) return send(address(`solves/${encodeURIComponent(name)}`));
  byId("result").replaceChildren();
  byId("follow-up").hidden = true;
  remember(undefined);
  listEarlier();
}

function solveReviewed() {
  const rows = [...document.querySelectorAll("fieldset")].map((row) =>
    Object.fromEntries([...row.elements].map((field) => [field.name, field.value])),
  );
  const passed = [...document.querySelectorAll(".passed li")].map((item) => item.textContent);
  byId("solve").focus();
  send(address("worksheet"), JSON.stringify({ title: byId("title").textContent, rows, passed }), form.dataset.loading);
}

function encoded(file) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, content: reader.result.split(",")[1] ?? "" });
    reader.readAsDataURL(file);
  });
}

byId("mark").onclick = async () => {
  const files = ["class-worksheet", "class-answers"].map((id) => byId(id).files[0]);
  if (!files.every(Boolean)) return void (byId("error").textContent = form.dataset.both);
  const [worksheet, answers] = await Promise.all(files.map(encoded));
  send(address("mark"), JSON.stringify({ worksheet, answers, trust_key: byId("trust-key").checked }), form.dataset.reading);
};
byId("result").onchange = async ({ target }) => {
  if (!target.dataset.pupil) return;
  const place = [...document.querySelectorAll("#result select")].indexOf(target);
  await send(address(`overrule/${shown}`), JSON.stringify({ ...target.dataset, verdict: target.value }), "", true);
  document.querySelectorAll("#result select")[place].focus();
};
byId("diagnose").onclick = () => {
  const attempt = { problem: byId("problem").value, working: byId("working").value };
  send(address("diagnose"), JSON.stringify(attempt), form.dataset.loading);
};
byId("follow-up").onsubmit = async (event) => {
  event.preventDefault();
  if (running) return;
  byId("question").readOnly = true;
  await send(address(`ask/${shown}`), JSON.stringify({ text: byId("question").value }), form.dataset.loading, true);
  Object.assign(byId("question"), { value: "", readOnly: false });
};
form.onsubmit = (event) => {
  event.preventDefault();
  send(address("solve"), byId("problem").value, form.dataset.loading);
};
byId("problem").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
};
byId("problem").value = sessionStorage.problem ?? "";
byId("problem").oninput = () => (sessionStorage.problem = byId("problem").value);
byId("stop").onclick = () => running.abort();
byId("language").onclick = ({ target }) => void (target.hash = location.hash);
hide.checked = sessionStorage.hidden === "true";
hide.onchange = () => {
  sessionStorage.hidden = hide.checked;
  byId("announcement").textContent = "";
  offerDownloads();
};
for (const [id, route] of [["open", "open"], ["sheet", "read"]]) {
  byId(id).onchange = async ({ target }) => {
    const [file] = target.files;
    if (file) await send(address(route, { name: file.name }), file, form.dataset.reading);
    target.value = "";
  };
}
byId("result").onclick = (event) => {
  if (event.target.id === "solve-all") solveReviewed();
  if (event.target.hash) {
    event.preventDefault(); // The address names the solve, and must keep it.
    document.querySelector(event.target.hash).scrollIntoView();
  }
};
onhashchange = openAddressed;
openAddressed();
