// Displays the slides that an explorer rendered. It has no knowledge of trees or searches.
const getElement = (id) => document.getElementById(id);
const { slides, start, jumps, scores } = JSON.parse(getElement("data").textContent);
const lastIndex = slides.length - 1;
const answers = new Map(); // slide -> answer
const isUnanswered = (slide) => slide.question && !answers.has(slide);
const choices = Object.keys(slides.find(isUnanswered)?.question.feedback ?? {});
let index = 0;

function showSlide(requestedIndex) {
  const firstUnanswered = slides.findIndex(isUnanswered); // blocks later slides
  index = Math.max(0, Math.min(requestedIndex, firstUnanswered < 0 ? lastIndex : firstUnanswered));
  const slide = slides[index];
  const frame = isUnanswered(slide) ? slide.question.frame : slide.frame;
  const feedback = answers.has(slide) ? slide.question.feedback[answers.get(slide)] : "";
  const correct = [...answers].filter(([{ question }, answer]) => question.correct.includes(answer));
  const score = index === lastIndex && answers.size ? scores[correct.length] : "";
  for (const image of document.querySelectorAll(".picture img")) image.src = frame.image;
  getElement("sentence").innerHTML = feedback + frame.sentence + score;
  getElement("details").innerHTML = frame.details;
  getElement("label").textContent = slide.label ?? `step ${slide.step} of ${slides[lastIndex].step}`;
  getElement("step").value = index;
  // `disabled` would drop the focus.
  for (const button of getElement("choices").children) button.ariaDisabled = !isUnanswered(slide);
}

function showNextSlide() {
  const isBlocked = isUnanswered(slides[index]);
  showSlide(index + 1);
  if (isBlocked) getElement("sentence").append(` To go on, choose ${choices.join(" or ")}.`);
}

const showPreviousSlide = () => showSlide(index - 1);

// A long search has slides for only some of its steps.
const showStep = (step) => showSlide(slides.findIndex((slide) => slide.step >= step));

function recordAnswer(answer) {
  if (isUnanswered(slides[index])) answers.set(slides[index], answer);
  showSlide(index);
}

function addButton(parent, label, action) {
  const button = getElement(parent).appendChild(document.createElement("button"));
  button.textContent = label;
  button.onclick = action;
}

// A presenter's remote control sends the Page keys or the arrow keys.
const actionByKey = {
  PageDown: showNextSlide,
  ArrowRight: showNextSlide,
  ArrowDown: showNextSlide,
  " ": showNextSlide,
  PageUp: showPreviousSlide,
  ArrowLeft: showPreviousSlide,
  ArrowUp: showPreviousSlide,
  Home: () => showSlide(0),
  End: () => showSlide(lastIndex),
};
for (const answer of choices) {
  actionByKey[answer[0]] = actionByKey[answer[0].toUpperCase()] = () => recordAnswer(answer);
  addButton("choices", answer, () => recordAnswer(answer));
}
for (const [label, step] of jumps) addButton("controls", label, () => showStep(step));
getElement("controls").hidden = lastIndex === 0;
getElement("step").max = lastIndex;
getElement("step").oninput = (event) => showSlide(Number(event.target.value));
getElement("previous").onclick = showPreviousSlide;
getElement("next").onclick = showNextSlide;
document.onkeydown = (event) => {
  const action = actionByKey[event.key];
  const isActivation = event.key === " " && event.target.matches("button, summary");
  if (action && lastIndex && !isActivation && !event.altKey && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    action();
  }
};
showStep(start);
