// Keeps the page's state over a reload, in this tab's own storage. Closing the tab ends it.
const LARGEST_KEPT_FILE = 3 << 20; // bytes. Browsers keep about 5 MB.

// Returns what was kept. Its `lost` names the parts that did not fit.
function keepOverReload(state) {
  const keep = () => {
    const parts = Object.entries(state());
    let kept = { lost: parts.map(([name]) => name) };
    for (const [name, value] of parts) {
      const more = { ...kept, [name]: value, lost: kept.lost.filter((other) => other !== name) };
      try {
        sessionStorage.setItem("gistkit", JSON.stringify(more));
        kept = more;
      } catch {
        // It stays among the lost, and a smaller part may still fit.
      }
    }
  };
  addEventListener("pagehide", keep);
  document.addEventListener("visibilitychange", () => document.hidden && keep());
  try {
    return JSON.parse(sessionStorage.getItem("gistkit")) ?? {};
  } catch {
    return {}; // The browser allows no storage.
  }
}

// A file is read when it is added, since a page that is being left cannot wait for that.
function keepable(blob) {
  const file = { name: blob.name, blob };
  const reader = new FileReader();
  reader.addEventListener("load", () => (file.data = reader.result.slice(reader.result.lastIndexOf(",") + 1)));
  if (blob.size <= LARGEST_KEPT_FILE) reader.readAsDataURL(blob);
  return file;
}

const stored = ({ name, data }) => ({ name, data });
const restored = ({ name, data }) => ({ name, data, blob: new Blob([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))]) });
