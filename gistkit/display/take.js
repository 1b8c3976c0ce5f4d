// Copy and Download. They need no server, so they work in a saved page too.
(() => {
  // Unlike `navigator.clipboard`, this also works over plain HTTP and in a notebook's frame.
  function copy(bar) {
    const fill = (event) => {
      event.clipboardData.setData("text/plain", bar.dataset.markdown);
      event.clipboardData.setData("text/html", bar.dataset.formatted);
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    getSelection().selectAllChildren(bar.parentElement); // Some browsers copy nothing without a selection.
    const done = document.execCommand("copy");
    getSelection().removeAllRanges();
    document.removeEventListener("copy", fill);
    return done ? "Copied, with its sources." : "The browser would not copy it: download it instead.";
  }

  // A page of this one card, without the other results or the server's form.
  function pageOf(card) {
    const own = card.cloneNode(true);
    for (const one of own.querySelectorAll(".to-index")) one.remove();
    for (const one of own.querySelectorAll(".pick")) one.replaceWith(...one.childNodes);
    for (const one of own.querySelectorAll(".lit, .open")) one.classList.remove("lit", "open");
    for (const one of own.querySelectorAll(".sources, .sheets")) one.removeAttribute("style");
    own.querySelector(".back").hidden = true;

    const page = document.implementation.createHTMLDocument(`${card.dataset.title} · Summary`);
    const copies = (selector) => [...document.querySelectorAll(selector)].map((one) => one.cloneNode(true));
    const main = page.createElement("main");
    main.append(own);
    page.documentElement.lang = "en";
    page.head.prepend(...copies("meta, style[data-saved]"));
    page.body.append(main, ...copies("script[data-saved]"));
    return `<!doctype html>\n${page.documentElement.outerHTML}`;
  }

  function download(name, type, text) {
    const href = URL.createObjectURL(new Blob([text], { type }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  document.addEventListener("click", ({ target }) => {
    const what = target.dataset?.take;
    if (!what) return;
    const [bar, card] = [target.closest(".take"), target.closest("article")];
    const status = bar.querySelector("[role=status]");
    const words = card.dataset.title.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
    const name = [...["summary", ...words].join("-")].slice(0, 60).join("");
    status.textContent = "";
    if (what === "copy") status.textContent = copy(bar);
    if (what === "markdown") download(`${name}.md`, "text/markdown", bar.dataset.markdown);
    if (what === "page") download(`${name}.html`, "text/html", pageOf(card));
  });
})();
