// htmx sends the forms and updates the page. This file adds the keys, and says when the server is gone.
const error = document.getElementById("error");

function focusGroup(group) {
  if (!group) return;
  group.closest("details")?.setAttribute("open", "");
  group.focus({ preventScroll: true });
  group.scrollIntoView({ block: "center" });
}

function neighbour(group, step, selector = ".group") {
  const groups = [...document.querySelectorAll(".group")];
  const onward = step > 0 ? groups : groups.reverse();
  return onward.slice(onward.indexOf(group) + 1).find((each) => each.matches(selector));
}

document.addEventListener("keydown", (event) => {
  const { target } = event;
  const key = event.key?.toLowerCase();
  if (key === "enter" && (event.ctrlKey || event.metaKey) && target.form?.id === "ask") {
    target.form.requestSubmit(document.getElementById(target.id === "working" ? "diagnose" : "solve"));
  }
  const group = target.closest(".group");
  if (key === "escape") focusGroup(group);
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("input, textarea, select")) return;
  if (key === "j") focusGroup(group ? neighbour(group, 1) : document.querySelector(".group.open") ?? neighbour(null, 1));
  if (key === "k") focusGroup(neighbour(group, -1));
  // Inside one pupil's answer, the keys rule for that pupil alone.
  const form = target.closest(".member[open], .group")?.querySelector(".ruling");
  if (!form) return;
  if (/^[0-9.]$/.test(key)) form.elements.points.select();
  if (/^[rwu]$/.test(key) && !event.repeat) form.requestSubmit(form.querySelector(`[data-key="${key}"]`));
});

document.addEventListener("htmx:config:request", ({ target, detail }) => {
  if (detail.ctx.request.method !== "POST") return;
  error.replaceChildren();
  // Moving on does not wait for the reply, so that rulings can follow each other as fast as they are typed.
  const group = target.parentElement;
  if (group?.matches(".group") && detail.ctx.request.submitter?.name !== "undo") {
    focusGroup(neighbour(group, 1, group.matches(".open") ? ".group.open" : ".group") ?? group);
  }
});

document.addEventListener("htmx:after:request", ({ target, detail }) => {
  if (error.textContent === error.dataset.gone) error.replaceChildren();
  if (detail.ctx.response.status < 400 && target.matches?.("form[data-reset]")) target.reset();
});

document.addEventListener("htmx:error", () => (error.textContent = error.dataset.gone));
error.addEventListener("click", ({ target }) => target.closest("details") || error.replaceChildren());

// A page that the Back button restores may be older than the book.
addEventListener("pageshow", (event) => event.persisted && location.reload());
