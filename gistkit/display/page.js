// Ties each summary sentence to its sources. It listens on the document, so a card may be added later.
(() => {
  const MARGIN = 16;
  const all = (root, selector) => [...root.querySelectorAll(selector)];
  const linked = (link) => document.getElementById(link.getAttribute("href").slice(1));
  const passage = (link) => linked(link).closest("[data-by]") ?? linked(link).parentElement;
  const isFramed = window !== top; // A notebook's history is not ours to add to.
  const isStacked = () => matchMedia("(max-width: 44rem)").matches;
  let held = null; // The sentence that was last in focus, and which of its sources: { sentence, link }.
  let pointed = null;
  let shown = null; // The sentence whose sources were last lit.
  let left = null; // The sentence from which the reader went into the sources, until they are back.

  function light(card, numbers, link) {
    for (const one of all(document, ".lit")) one.classList.remove("lit");
    for (const one of card ? all(card, ".sentence, [data-by]") : []) {
      const own = (one.dataset.by ?? one.dataset.number).split(" ");
      if (own.some((number) => numbers.includes(number))) one.classList.add("lit");
    }
    link?.classList.add("lit");
  }

  // Scrolls the pane alone, so that the sentence stays under the pointer, and into the part that is on screen.
  function reveal(mark, others) {
    const pane = mark.closest(".sources");
    const frame = pane.getBoundingClientRect();
    if (frame.top >= 0 && frame.bottom <= innerHeight) forgetRoom(pane.parentElement);
    const heading = mark.closest(".sheet").firstElementChild.offsetHeight;
    const top = Math.max(frame.top + heading, 0) + MARGIN / 2;
    const bottom = Math.min(frame.bottom, innerHeight) - MARGIN / 2;
    const boxes = others.map((one) => one.getBoundingClientRect());
    let box = { top: Math.min(...boxes.map((b) => b.top)), bottom: Math.max(...boxes.map((b) => b.bottom)) };
    if (box.bottom - box.top > bottom - top) box = mark.getBoundingClientRect();
    if (box.top >= top && box.bottom <= bottom) return;

    const target = pane.scrollTop + box.top - top - Math.max(0, bottom - top - (box.bottom - box.top)) / 3;
    pane.scrollTop = target;
    // If the card is half off screen, the pane's own end can stop it short. It then gets more room.
    const now = mark.getBoundingClientRect();
    if (now.top >= top - MARGIN && now.bottom <= bottom + MARGIN / 2) return;
    const sheets = pane.firstElementChild;
    const side = target < 0 ? "paddingTop" : "paddingBottom";
    const free = pane.clientHeight - sheets.offsetHeight;
    const room = Math.abs(target - pane.scrollTop) + (target < 0 ? 0 : Math.max(0, free));
    pane.style.height = `${frame.height}px`;
    sheets.style[side] = `${parseFloat(getComputedStyle(sheets)[side]) + room}px`;
    pane.scrollTop = target;
  }

  function forgetRoom(root) {
    for (const one of all(root, ".sources, .sheets")) one.removeAttribute("style");
  }

  function show(sentence, link = sentence.querySelector(".place")) {
    const card = sentence.closest("article");
    shown = sentence;
    light(card, [sentence.dataset.number], link);
    if (link && !isStacked()) reveal(passage(link), all(card, "[data-by].lit"));
  }

  function hold(sentence, link = sentence.querySelector(".place")) {
    held = { sentence, link };
    show(sentence, link);
  }

  function enter(link) {
    const sentence = link.closest(".sentence");
    const back = sentence.closest("article").querySelector(".back");
    hold(sentence, link);
    left = sentence;
    if (isStacked() && !isFramed && !history.state?.inSources) history.pushState({ inSources: true }, "");
    passage(link).focus({ preventScroll: true });
    if (isStacked()) passage(link).scrollIntoView({ block: "center" });
    for (const one of all(document, ".back")) one.hidden = one !== back;
    back.textContent = `Back to sentence ${sentence.dataset.number}`;
  }

  function goTo(sentence) {
    sentence.focus({ preventScroll: true });
    sentence.scrollIntoView({ block: isStacked() ? "center" : "nearest" });
  }

  function goBack() {
    if (history.state?.inSources && left) history.back();
    else goTo(left ?? held.sentence);
  }

  // Of the sentences that cite a passage, the one that the reader came from.
  function citing(mark) {
    const numbers = mark.dataset.by.split(" ");
    const own = all(mark.closest("article"), ".sentence").filter((one) => numbers.includes(one.dataset.number));
    return [left, shown, held?.sentence].find((one) => own.includes(one)) ?? own[0];
  }

  // The browser restores its own scroll position first.
  addEventListener("popstate", () => requestAnimationFrame(() => left?.isConnected && isStacked() && goTo(left)));

  // Not `pointerenter`, which also fires when the page scrolls under a pointer that is at rest.
  document.addEventListener("pointermove", (event) => {
    const under = event.target.closest?.(".place, .sentence, [data-by]") ?? null;
    if (event.pointerType === "touch" || under === pointed) return;
    pointed = under;
    if (under?.matches(".place")) show(under.closest(".sentence"), under);
    else if (under?.matches(".sentence")) show(under);
    else if (under) light(under.closest("article"), under.dataset.by.split(" "));
    else light(held?.sentence.closest("article"), [held?.sentence.dataset.number], held?.link);
  });

  document.addEventListener("focusin", ({ target }) => {
    if (!target.matches(".sentence")) return;
    pointed = left = null;
    for (const back of all(document, ".back")) back.hidden = true;
    if (target.matches(":focus-visible") && !isStacked()) {
      target.closest("article").scrollIntoView({ block: "nearest" });
      target.scrollIntoView({ block: "nearest" });
    }
    hold(target);
  });

  document.addEventListener("click", (event) => {
    const clicked = event.target.closest("a[href^='#'], .back, .skip, .sentence, [data-by]");
    if (!clicked || (clicked.matches("[data-by]") && (clicked.closest(".pick") || `${getSelection()}`))) return;
    if (clicked.matches(".place")) {
      event.preventDefault();
      enter(clicked);
    } else if (clicked.matches("a")) {
      // In a notebook's frame, a link to an anchor would load the notebook itself.
      left = null;
      if (!isFramed) return;
      event.preventDefault();
      linked(clicked).scrollIntoView();
    } else if (clicked.matches(".skip")) {
      clicked.closest("article").querySelector(".end").focus({ preventScroll: true });
    } else if (clicked.matches(".back")) {
      goBack();
    } else if (clicked.matches(".sentence")) {
      // Only its own tap closes it. Closing on blur would move the page under the next tap.
      clicked.classList.toggle("open");
      hold(clicked);
    } else if (citing(clicked) === left) {
      goBack();
    } else {
      goTo(citing(clicked));
    }
  });

  document.addEventListener("keydown", (event) => {
    const { target, key } = event;
    if (!held?.sentence.closest("article").contains(target) || event.altKey || event.ctrlKey || event.metaKey) return;
    const inside = target.closest(".sources");
    const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
    if (key === "Escape" && inside) {
      goBack();
    } else if (key === "Enter" && target === held.sentence && held.link) {
      enter(held.link);
    } else if (step && held.link && (inside || target === held.sentence)) {
      const links = all(held.sentence, ".place");
      const link = links.at((links.indexOf(held.link) + step) % links.length);
      if (inside) enter(link);
      else hold(held.sentence, link);
    } else {
      return;
    }
    event.preventDefault();
  });

  for (const type of ["resize", "beforeprint"]) addEventListener(type, () => forgetRoom(document));
})();
