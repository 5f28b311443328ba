// Conveniences only: the backlog's pages work without this file.

const FEED_ROWS = 10;
const RETRY_MS = 5000;

function follow(feed) {
  const address = new URL(feed.dataset.stream, location);
  const live = document.getElementById("live");
  let source;

  // A browser has six connections to a host, so a tab that is out of sight gives its own back.
  function connect() {
    source?.close();
    live.hidden = true;
    if (document.hidden) return;
    source = new EventSource(address);
    source.onopen = () => (live.hidden = false);
    source.onerror = () => {
      live.hidden = true;
      // It gives up for good on an answer that is no stream, such as the page for an API that is down.
      if (source.readyState === EventSource.CLOSED) setTimeout(connect, RETRY_MS);
    };
    source.onmessage = ({ data, lastEventId }) => {
      address.searchParams.set("after", lastEventId);
      feed.insertAdjacentHTML("afterbegin", data);
      feed.firstElementChild.classList.add("fresh");
      while (feed.children.length > FEED_ROWS) feed.lastElementChild.remove();
      document.body.dispatchEvent(new Event("news"));
    };
  }

  // "just now" would stay so for as long as the page is open.
  const relative = new Intl.RelativeTimeFormat(document.documentElement.lang);
  setInterval(() => {
    for (const time of feed.querySelectorAll("time")) {
      const minutes = Math.round((Date.now() - new Date(time.dateTime)) / 60000);
      const [size, unit] = [[1440, "day"], [60, "hour"], [1, "minute"]].find(([size]) => minutes >= size) ?? [];
      if (unit) time.textContent = relative.format(-Math.round(minutes / size), unit);
    }
  }, 60000);

  document.addEventListener("visibilitychange", connect);
  connect();
}

document.querySelectorAll("[data-stream]").forEach(follow);

document.getElementById("hourly_cap")?.addEventListener("input", ({ target }) => {
  const warning = document.getElementById("cap-warning");
  warning.hidden = !(target.valueAsNumber > warning.dataset.above);
});

// A new schedule starts in the browser's time zone, if the server knows it by that name.
const zone = document.querySelector("[data-fresh] #tz");
const ours = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (zone && [...zone.list.options].some(({ value }) => value === ours)) zone.value = ours;

// On a phone the tabs scroll sideways.
const tab = document.querySelector(".tabs [aria-current]");
if (tab) tab.parentElement.scrollLeft = tab.offsetLeft - innerWidth / 3;
