// Lights the sources of the summary sentence under the pointer or, failing that, of the one in focus.
for (const article of document.querySelectorAll("article")) {
  const sentences = [...article.querySelectorAll(".sentence")];
  const marks = [...article.querySelectorAll("[data-by]")];
  const pane = article.querySelector(".sources");

  const light = (numbers) => {
    for (const sentence of sentences) {
      sentence.classList.toggle("lit", numbers.includes(sentence.dataset.number));
    }
    for (const mark of marks) {
      mark.classList.toggle("lit", mark.dataset.by.split(" ").some((n) => numbers.includes(n)));
    }
  };

  // Only the pane scrolls, so the sentence stays under the pointer.
  const show = (sentence) => {
    light([sentence.dataset.number]);
    const box = pane.querySelector(".lit")?.getBoundingClientRect();
    const frame = pane.getBoundingClientRect();
    if (box && (box.top < frame.top || box.bottom > frame.bottom)) {
      pane.scrollBy({ top: box.top - frame.top - frame.height / 4 });
    }
  };

  const rest = () => light(sentences.filter((s) => s === document.activeElement).map((s) => s.dataset.number));

  for (const sentence of sentences) {
    sentence.addEventListener("mouseenter", () => show(sentence));
    sentence.addEventListener("focus", () => show(sentence));
    sentence.addEventListener("mouseleave", rest);
    sentence.addEventListener("blur", rest);
  }
  for (const mark of marks) {
    mark.addEventListener("mouseenter", () => light(mark.dataset.by.split(" ")));
    mark.addEventListener("mouseleave", rest);
  }
}
