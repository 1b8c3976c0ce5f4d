// Sends the form, shows the card that comes back, and keeps the source sentences that were picked in it.
(() => {
  const $ = (id) => document.getElementById(id);
  const form = $("ask");
  const fields = form.elements;
  const KEPT_FIELDS = ["mode", "text", "query", "words", "template", "language", "summary"]; // Never the key.
  const files = []; // Each { name, blob, data }.
  let picks = new Map(); // The text of each picked sentence, by its place.
  let result = null; // { card, steered, checks, source }, where `source` is what the form held when it was sent.
  let pending = null;

  const isChecking = () => fields.mode.value === "check";
  const plural = (count, word) => `${count} ${word}${count === 1 ? "" : "s"}`;
  const source = (checks) => [fields.text.value, checks ? fields.summary.value : null, ...files];

  function isOutdated() {
    if (!result?.source) return Boolean(result);
    const now = source(result.checks);
    return now.length !== result.source.length || now.some((part, index) => part !== result.source[index]);
  }

  function refresh() {
    for (const part of form.querySelectorAll("[data-mode]")) {
      part.hidden = part.dataset.mode !== fields.mode.value;
      // A hidden field that is invalid would stop the form, without a word.
      for (const field of part.querySelectorAll("[name]")) field.disabled = part.hidden;
    }
    $("go").textContent = isChecking() ? "Check" : "Summarize";
    $("go").disabled = $("result").ariaBusy = Boolean(pending);
    $("working").hidden = !pending;
    $("outdated").hidden = !isOutdated();
    $("steering").hidden = !$("result").querySelector(".pick") || isOutdated() || isChecking() || Boolean(pending);
    $("clear").hidden = !picks.size;
    $("steer").hidden = !picks.size && !result?.steered;
    $("picked").textContent = picks.size
      ? `${plural(picks.size, "sentence")} picked`
      : "Pick the source's sentences that it should cover.";
    for (const pick of $("result").querySelectorAll(".pick")) {
      const isPicked = pick.classList.toggle("picked", picks.has(pick.dataset.at));
      if (pick.role) pick.ariaChecked = isPicked;
    }
  }

  function fail(message) {
    $("error").textContent = message;
    $("error").hidden = !message;
  }

  function sourceChanged() {
    fail("");
    refresh();
  }

  function addFile(file) {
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

  function addFiles(added) {
    for (const blob of added) addFile(keepable(blob));
    sourceChanged();
  }

  function parameters() {
    if (isChecking()) return { method: "check" };
    return {
      query: fields.query.value.trim() || undefined,
      guidance: picks.size ? [...picks.values()] : undefined,
      words: fields.words.valueAsNumber || undefined,
      template: fields.template.value || undefined,
      summary_language: fields.language.value || undefined,
    };
  }

  async function filled() {
    if (!fields.text.value.trim() && !files.length) throw new Error("Paste a text, or add a file.");
    if (isChecking() && !fields.summary.value.trim()) throw new Error("Paste the summary to check.");
    const size = files.reduce((sum, file) => sum + file.blob.size, new Blob([fields.text.value]).size);
    if (size > Number(form.dataset.maxBytes)) throw new Error(form.dataset.tooLarge);
    const body = new FormData();
    body.append("text", fields.text.value);
    body.append("parameters", JSON.stringify(parameters()));
    if (isChecking()) body.append("summary", fields.summary.value);
    for (const file of [...files]) {
      const bytes = await file.blob.arrayBuffer().catch(() => {
        throw new Error(`${file.name} is a folder, or has changed since it was added: remove it.`);
      });
      body.append("files", new Blob([bytes]), file.name);
    }
    return body;
  }

  async function* linesOf(response) {
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = "", read; !(read = await reader.read().catch(() => ({ done: true }))).done; ) {
      const lines = (rest + read.value).split("\n");
      rest = lines.pop();
      yield* lines.map((line) => JSON.parse(line));
    }
  }

  async function ask(signal) {
    const [verb, start] = [isChecking() ? "Checking" : "Summarizing", Date.now()];
    $("status").textContent = `${verb}…`;
    const headers = fields.key ? { Authorization: `Bearer ${fields.key.value.trim()}` } : {};
    const response = await fetch("card", { method: "POST", body: await filled(), headers, signal }).catch(() => {
      throw new Error("The server does not answer. Is `gistkit serve` still running?");
    });
    if (!response.ok) {
      const refusal = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
      throw new Error(response.status === 401 ? "That is not the server's key." : refusal.error);
    }
    for await (const { card, error, stage, draft, others } of linesOf(response)) {
      if (card) return card;
      if (error) throw new Error(error);
      const queue = others ? `, with ${plural(others, "other text")} in the queue` : "";
      $("status").textContent = `${stage || verb}… ${Math.round((Date.now() - start) / 1000)} s${queue}`;
      showDraft(draft);
    }
    throw new Error("The connection to the server broke before the summary came.");
  }

  function showDraft(text) {
    const appears = text && $("draft").hidden;
    $("draft").hidden = !text;
    $("draft").lastElementChild.textContent = text;
    if (appears && !isTyping()) $("draft").scrollIntoView({ block: "nearest" });
  }

  const isTyping = () => document.activeElement.matches("textarea");

  function showResult(shown) {
    result = shown;
    $("result").innerHTML = shown.card; // The server has escaped all that came from a user.
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (pending) return;
    if (isOutdated() || isChecking()) picks.clear();
    const { signal } = (pending = new AbortController());
    const asked = { steered: picks.size > 0, checks: isChecking(), source: source(isChecking()) };
    sourceChanged();
    try {
      showResult({ ...asked, card: await ask(signal) });
      showDraft("");
      if (!isOutdated()) {
        $("result").querySelector("article").scrollIntoView();
        $("result").querySelector(".sentence")?.focus({ preventScroll: true });
      }
    } catch (error) {
      if (!signal.aborted) fail(error.message);
      showDraft("");
    }
    pending = null;
    refresh();
  });

  function toggle({ dataset: { at } }) {
    if (isOutdated()) return fail("The text has changed: summarize it before you pick sentences.");
    if (!picks.delete(at)) picks.set(at, $("result").querySelector(`[data-at="${at}"][data-text]`).dataset.text);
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
  for (const field of [fields.text, fields.summary]) field.addEventListener("input", sourceChanged);
  form.addEventListener("change", refresh);

  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") addFiles([...event.dataTransfer.files]);
    });
  }

  const kept = keepOverReload(() => ({
    values: KEPT_FIELDS.map((name) => [name, fields[name].value]),
    result: result && { ...result, source: null, picks: [...picks], outdated: isOutdated() },
    files: files.map(stored),
    stopped: Boolean(pending),
  }));
  for (const [name, value] of kept.values ?? []) fields[name].value = value;
  for (const file of kept.files ?? []) if (file.data) addFile(restored(file));
  const lostFiles = !kept.files || kept.files.length > files.length;
  if (kept.result) {
    const { card, steered, outdated, checks } = kept.result;
    showResult({ card, steered, checks, source: outdated || lostFiles ? null : source(checks) });
    picks = new Map(kept.result.picks);
  }
  if (kept.stopped) fail("The reload stopped the run.");
  if (kept.lost?.length || (kept.files && lostFiles)) fail("Some of it was too large to keep over a reload: add it again.");

  // The bar at the foot must cover nothing.
  new ResizeObserver(([{ target }]) => {
    document.documentElement.style.setProperty("--bar", `${target.offsetHeight}px`);
  }).observe(document.querySelector("footer"));
  refresh();
})();
