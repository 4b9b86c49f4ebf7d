// Keeps the page current by fetching it again, and says when it is not.

import { patch } from "./patch.js";

// Times are in milliseconds.
const interval = 1000;
const settledInterval = 5000;
// The page of a huge job may be slow to build, so a quicker request tells whether the dashboard is there.
const pageTimeout = 60000;
const healthTimeout = 3000;

const main = document.querySelector("main");
const notice = document.getElementById("notice");
const pulse = document.getElementById("pulse");

const sleep = (time) => new Promise((wake) => setTimeout(wake, time));

function showPulse() {
  document.body.classList.toggle("stale", !notice.hidden);
  pulse.textContent = notice.hidden ? "Live" : "Not live";
  pulse.hidden = false;
}

function showSilence() {
  const text = "The dashboard does not answer. This page updates automatically once it is back.";
  // A screen reader would announce the notice again if it were set again.
  if (notice.textContent !== text) notice.textContent = text;
  notice.hidden = false;
  showPulse();
}

async function refresh() {
  const address = location.href;
  try {
    const headers = { "Wordmill-Has-Final": main.querySelector("[data-final]")?.id ?? "" };
    const response = await fetch(address, { headers, signal: AbortSignal.timeout(pageTimeout) });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (address !== location.href) return;
    patch(notice, page.getElementById("notice"));
    // Through an outage, what was last known stays on the screen.
    if (notice.hidden) {
      document.title = page.title;
      patch(main, page.querySelector("main"));
    }
    showPulse();
  } catch {
    showSilence();
  }
}

async function watchHealth() {
  for (;;) {
    await sleep(interval);
    if (!document.hidden) await fetch("/healthz", { signal: AbortSignal.timeout(healthTimeout) }).catch(showSilence);
  }
}

// A link to another view of the same page is followed without loading the page, so that it keeps the focus.
main.addEventListener("click", async (event) => {
  const link = event.target.closest('a[href^="?"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  if (link.ariaDisabled) return;
  const list = link.closest(".pager")?.parentElement;
  history.pushState(null, "", link.getAttribute("href"));
  await refresh();
  if ("zooms" in link.dataset) document.getElementById("lanes")?.scrollIntoView({ block: "nearest" });
  // The next page of a list is read from its top.
  if (list?.getBoundingClientRect().top < 0) list.scrollIntoView();
});
main.addEventListener("submit", (event) => {
  event.preventDefault();
  history.pushState(null, "", `?${new URLSearchParams(new FormData(event.target, event.submitter))}`);
  refresh();
});
addEventListener("popstate", async () => {
  await refresh();
  main.querySelector("form")?.reset(); // The search box shows that page's search again.
});
document.addEventListener("visibilitychange", () => document.hidden || refresh());

showPulse();
watchHealth();
for (;;) {
  await sleep("settled" in main.dataset ? settledInterval : interval);
  if (!document.hidden) await refresh();
}
