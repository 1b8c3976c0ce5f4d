// Sends the form, shows the card that comes back, and keeps the source sentences that were picked in it.
(() => {
  const $ = (id) => document.getElementById(id);
  const form = $("ask");
  const fields = form.elements;
  const files = [];
  const picks = new Map(); // The text of each picked sentence, by its place.
  let steerable = false; // Whether the card shows the text that is in the form now.
  let pending = null;

  const isChecking = () => fields.mode.value === "check";
  const plural = (count, word) => `${count} ${word}${count === 1 ? "" : "s"}`;
  const parts = (place) => $("result").querySelectorAll(`[data-at="${place}"]`);

  function refresh() {
    for (const part of form.querySelectorAll("[data-mode]")) part.hidden = part.dataset.mode !== fields.mode.value;
    $("go").textContent = isChecking() ? "Check" : "Summarize";
    $("go").disabled = $("result").ariaBusy = Boolean(pending);
    $("working").hidden = !pending;
    $("steering").hidden = !steerable || isChecking() || Boolean(pending);
    $("clear").hidden = !picks.size;
    $("steer").hidden = !picks.size && !$("result").dataset.steered;
    $("picked").textContent = picks.size
      ? `${plural(picks.size, "sentence")} picked`
      : "Pick sentences in the source, and the summary will cover them.";
    for (const pick of $("result").querySelectorAll(".pick")) pick.ariaChecked = picks.has(pick.dataset.at);
  }

  function fail(message) {
    $("error").textContent = message;
    $("error").hidden = !message;
  }

  function sourceChanged() {
    pending?.abort();
    picks.clear();
    steerable = false;
    fail("");
    refresh();
  }

  function addFiles(added) {
    for (const file of added) {
      const item = document.createElement("li");
      const remove = Object.assign(document.createElement("button"), { type: "button", ariaLabel: `Remove ${file.name}` });
      remove.append("×");
      remove.addEventListener("click", () => {
        files.splice(files.indexOf(file), 1);
        item.remove();
        sourceChanged();
      });
      item.append(file.name, remove);
      $("files").append(item);
      files.push(file);
    }
    sourceChanged();
  }

  function parameters() {
    if (isChecking()) return { method: "check" };
    // A model that only picks sentences has no guidance, so there the picks join the question.
    const asked = $("result").querySelector("article")?.dataset.method === "extractive";
    const query = [fields.query.value, ...(asked ? picks.values() : [])].join(" ").trim();
    return {
      query: query || undefined,
      guidance: picks.size && !asked ? [...picks.values()] : undefined,
      words: fields.words.valueAsNumber || undefined,
    };
  }

  async function filled() {
    if (!fields.text.value.trim() && !files.length) throw new Error("Paste a text, or add a file.");
    if (isChecking() && !fields.summary.value.trim()) throw new Error("Paste the summary to check.");
    const size = files.reduce((sum, file) => sum + file.size, new Blob([fields.text.value]).size);
    if (size > Number(form.dataset.maxBytes)) throw new Error(form.dataset.tooLarge);
    const body = new FormData();
    body.append("text", fields.text.value);
    body.append("parameters", JSON.stringify(parameters()));
    if (isChecking()) body.append("summary", fields.summary.value);
    for (const file of files) {
      const bytes = await file.arrayBuffer().catch(() => {
        throw new Error(`${file.name} is a folder, or has changed since it was added: remove it.`);
      });
      body.append("files", new Blob([bytes]), file.name);
    }
    return body;
  }

  async function ask(signal) {
    const headers = fields.key ? { Authorization: `Bearer ${fields.key.value.trim()}` } : {};
    const response = await fetch("card", { method: "POST", body: await filled(), headers, signal }).catch(() => {
      throw new Error("The server does not answer. Is `gistkit serve` still running?");
    });
    if (response.ok) return response.text();
    const refusal = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
    throw new Error(response.status === 401 ? "That is not the server's key." : refusal.error);
  }

  async function showProgress(signal) {
    const [verb, start] = [isChecking() ? "Checking" : "Summarizing", Date.now()];
    for (let others = 0; !signal.aborted; ) {
      const queue = others > 0 ? `, with ${plural(others, "other text")} in the queue` : "";
      $("status").textContent = `${verb}… ${Math.round((Date.now() - start) / 1000)} s${queue}`;
      await new Promise((resolve) => setTimeout(resolve, 1000));
      others = await fetch("health", { signal }).then((r) => r.json()).then((r) => r.pending - 1, () => 0);
    }
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (pending) return;
    const { signal } = (pending = new AbortController());
    fail("");
    refresh();
    showProgress(signal);
    try {
      $("result").innerHTML = await ask(signal); // The server has escaped all that came from a user.
      $("result").dataset.steered = picks.size || "";
      steerable = Boolean($("result").querySelector(".pick"));
      $("result").querySelector("article").scrollIntoView();
      $("result").querySelector(".sentence")?.focus({ preventScroll: true });
    } catch (error) {
      if (!signal.aborted) fail(error.message);
    }
    pending.abort();
    pending = null;
    refresh();
  });

  function toggle(pick) {
    const place = pick.dataset.at;
    if (!steerable) return fail("The text has changed: summarize it before you pick sentences.");
    if (!picks.delete(place)) picks.set(place, [...parts(place)].map((part) => part.textContent).join(""));
    refresh();
  }

  $("result").addEventListener("click", ({ target }) => {
    if (target.closest(".pick") && !`${getSelection()}`) toggle(target.closest(".pick"));
  });
  $("result").addEventListener("keydown", (event) => {
    if (event.key !== " " || !event.target.closest(".pick")) return;
    event.preventDefault();
    toggle(event.target.closest(".pick"));
  });
  $("clear").addEventListener("click", () => {
    picks.clear();
    refresh();
  });
  $("cancel").addEventListener("click", () => pending?.abort());
  $("choose").addEventListener("click", () => $("chooser").click());
  $("chooser").addEventListener("change", ({ target }) => {
    addFiles([...target.files]);
    target.value = "";
  });
  fields.text.addEventListener("input", sourceChanged);
  form.addEventListener("change", refresh);

  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") addFiles([...event.dataTransfer.files]);
    });
  }

  // The bar at the foot must cover nothing.
  new ResizeObserver(([{ target }]) => {
    document.documentElement.style.setProperty("--bar", `${target.offsetHeight}px`);
  }).observe(document.querySelector("footer"));
  refresh();
})();
