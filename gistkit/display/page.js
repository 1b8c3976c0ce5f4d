// Ties each summary sentence to its sources. It listens on the document, so a card may be added later.
(() => {
  const MARGIN = 16;
  const all = (root, selector) => [...root.querySelectorAll(selector)];
  const linked = (link) => document.getElementById(link.getAttribute("href").slice(1));
  const isStacked = () => matchMedia("(max-width: 44rem)").matches;
  let held = null; // The sentence that was last in focus, and which of its sources: { sentence, link }.
  let pointed = null;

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
    light(card, [sentence.dataset.number], link);
    if (link && !isStacked()) reveal(linked(link), all(card, "[data-by].lit"));
  }

  function hold(sentence, link = sentence.querySelector(".place")) {
    held = { sentence, link };
    show(sentence, link);
  }

  function enter(link) {
    const sentence = link.closest(".sentence");
    const back = sentence.closest("article").querySelector(".back");
    hold(sentence, link);
    linked(link).focus({ preventScroll: true });
    if (isStacked()) linked(link).scrollIntoView({ block: "center" });
    for (const one of all(document, ".back")) one.hidden = one !== back;
    back.textContent = `Back to sentence ${sentence.dataset.number}`;
  }

  function goTo(sentence) {
    sentence.focus({ preventScroll: true });
    sentence.scrollIntoView({ block: isStacked() ? "center" : "nearest" });
  }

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
    pointed = null;
    for (const back of all(document, ".back")) back.hidden = true;
    if (target.matches(":focus-visible") && !isStacked()) {
      target.closest("article").scrollIntoView({ block: "nearest" });
      target.scrollIntoView({ block: "nearest" });
    }
    hold(target);
  });

  document.addEventListener("click", (event) => {
    const clicked = event.target.closest("a[href^='#'], .back, .sentence, [data-by]");
    if (!clicked || (clicked.matches("[data-by]") && (clicked.closest(".pick") || `${getSelection()}`))) return;
    if (clicked.matches(".place")) {
      event.preventDefault();
      enter(clicked);
    } else if (clicked.matches("a")) {
      // In a notebook's frame, a link to an anchor would load the notebook itself.
      if (location.protocol === "about:") event.preventDefault();
      linked(clicked).scrollIntoView();
    } else if (clicked.matches(".back")) {
      goTo(held.sentence);
    } else if (clicked.matches(".sentence")) {
      // Only its own tap closes it. Closing on blur would move the page under the next tap.
      clicked.classList.toggle("open");
      hold(clicked);
    } else {
      goTo(clicked.closest("article").querySelector(`[data-number="${clicked.dataset.by.split(" ")[0]}"]`));
    }
  });

  document.addEventListener("keydown", (event) => {
    const { target, key } = event;
    if (!held?.sentence.closest("article").contains(target) || event.altKey || event.ctrlKey || event.metaKey) return;
    const inside = target.closest(".sources");
    const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
    if (key === "Escape" && inside) {
      goTo(held.sentence);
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
