// The page's state, views and keyboard shortcuts.

const getElement = (id) => document.getElementById(id);
// Such as local storage that is blocked or full: a grader must not assume that entries are saved.
addEventListener("error", (event) => showMessage(`Entries may not be saved. ${event.message}`, true));

const review = JSON.parse(getElement("review-data").textContent);
const entriesByAnswer = Map.groupBy(review.entries, (entry) => entry.answerKey);
const SETTINGS_KEY = `kdlesson/${review.assignment}/settings`;
const MAX_COMMENT_SHORTCUTS = 9;

const settings = {
  grader: "",
  questionName: review.questions.find((each) => each.isWritten)?.name,
  student: "",
  isPendingOnly: false,
  hidesNames: false,
  ...JSON.parse(localStorage.getItem(SETTINGS_KEY)),
};
let graderEntries = new GraderEntries(review, settings.grader);
let question, answer;

// Students are numbered by a hash, so that a number does not reveal alphabetical order.
const studentNumbers = new Map(
  review.questions[0].answers
    .toSorted((a, b) => a.key.localeCompare(b.key))
    .map(({ student }, index) => [student, index + 1]),
);
const getDisplayName = ({ student }) => (settings.hidesNames ? `Student ${studentNumbers.get(student)}` : student);
const formatScore = (score) => String(Number(score.toFixed(2)));
const createNotice = (text) => createElement("p", { className: "notice" }, text);
const listEntries = (answer) => entriesByAnswer.get(answer.key) ?? [];
const listOtherEntries = (answer) =>
  listEntries(answer).filter((entry) => entry.change || !graderEntries.isOwnEntry(entry));

/** Return the score that `grade` would give after an export, or null if it would be pending. */
function getScore(question, answer) {
  const row = graderEntries.getRow(question, answer);
  const others = listOtherEntries(answer).filter((entry) => entry.mark !== null);
  const scores = new Set([parseScore(row.mark), ...others.filter((e) => !e.change).map((e) => e.mark)]);
  scores.delete(null);
  if (!isValidRow(row) || scores.size > 1) return null;
  if (scores.size) return [...scores][0];
  return others.length || !answer.tests.length ? null : sumTestScores(answer);
}

const sumTestScores = (answer) => answer.tests.reduce((sum, test) => sum + test.score, 0);
const isPending = (question, answer) => getScore(question, answer) === null;

/** Return the answers to list. The selected one stays while its score is being typed. */
function listVisibleAnswers() {
  const answers = question.answers.filter(
    (each) => !settings.isPendingOnly || each === answer || isPending(question, each),
  );
  if (!settings.hidesNames) return answers;
  return answers.toSorted((a, b) => studentNumbers.get(a.student) - studentNumbers.get(b.student));
}

function showMessage(text, isError = false) {
  Object.assign(getElement("message"), { textContent: text, className: isError ? "error" : "" });
}

function renderProgress() {
  getElement("question").replaceChildren(
    ...review.questions.map((each) => {
      const pendingCount = each.answers.filter((answer) => isPending(each, answer)).length;
      const label = pendingCount ? `${each.name} (${pendingCount} pending)` : each.name;
      return new Option(label, each.name, false, each === question);
    }),
  );
  getElement("students").replaceChildren(
    ...listVisibleAnswers().map((each) => {
      const score = getScore(question, each);
      return createElement(
        "button",
        { ariaCurrent: each === answer, tabIndex: -1, title: getDisplayName(each), onclick: () => selectAnswer(each) },
        createElement("span", {}, getDisplayName(each)),
        score === null
          ? createElement("span", { className: "pending" }, "pending")
          : createElement("span", {}, formatScore(score)),
      );
    }),
  );
  const draftCount = [...graderEntries.drafts.values()].filter((draft) => !draft.isExported).length;
  showMessage(
    draftCount
      ? `Entries saved in this browser and not yet exported: ${draftCount}.`
      : "Entries are saved in this browser as you type. They count once you export them.",
  );
}

function renderRubric() {
  const statement = question.masterCells.filter((cell) => !cell.isModelAnswer);
  const modelIndex = question.masterCells.findIndex((cell) => cell.isModelAnswer);
  const rubric = statement.splice(modelIndex > 0 ? modelIndex - 1 : -1, 1);
  const renderFolded = (title, cells) =>
    cells.length ? createElement("details", {}, createElement("summary", {}, title), ...cells.map(renderCell)) : "";
  getElement("rubric").replaceChildren(
    createElement("h2", {}, question.isWritten ? "Rubric" : "Problem"),
    ...rubric.map(renderCell),
    renderFolded("Other text of this section", statement),
    renderFolded("Model answer", question.masterCells.filter((cell) => cell.isModelAnswer)),
  );
}

function renderTest(test) {
  const isFailed = test.score < test.points;
  const renderDetail = (caption, text) =>
    text ? [createElement("p", { className: "caption" }, caption), createElement("pre", {}, text)] : [];
  const summary = [
    createElement("span", { className: "test-score" }, `${formatScore(test.score)} of ${test.points}`),
    `${isFailed ? "✗" : "✓"} ${test.title}`,
  ];
  if (!isFailed) return createElement("div", { className: "test" }, ...summary);
  return createElement(
    "details",
    { className: "test failed", open: test === answer.tests.find((each) => each.score < each.points) },
    createElement("summary", {}, ...summary),
    createElement("p", {}, test.feedback ?? ""),
    ...renderDetail("Failing case (graders only)", test.failingCase),
    ...renderDetail("Error (graders only)", test.error),
  );
}

function renderAnswer() {
  const fileNames = settings.hidesNames ? "" : `:\n${answer.ambiguousFiles.join("\n")}`;
  const ambiguity = `The total is pending until the instructor keeps only one of this student's files${fileNames}`;
  getElement("answer").replaceChildren(
    createElement("h2", {}, getDisplayName(answer)),
    ...[...(answer.ambiguousFiles.length ? [ambiguity] : []), ...answer.flags].map(createNotice),
    ...answer.cells.map(renderCell),
    answer.cells.length ? "" : createNote("There is no answer to show."),
    answer.tests.length ? createElement("h2", {}, "Tests") : "",
    ...answer.tests.map(renderTest),
  );
  getElement("answer").scrollTop = 0;
}

function describeEntry(entry) {
  const text = `${entry.file}: ${entry.mark ?? "no score"}${entry.comment && ` (${entry.comment})`}`;
  if (entry.mark === null) return createNote(entry.change ? `${text}. Outdated: ${entry.change}.` : text);
  const editor = /^marks-/i.test(entry.file) ? "edit as that file's grader" : "edit that file";
  if (!entry.change) return createNote(`${text}. To change this score, ${editor}.`);
  const alternative = answer.tests.length ? ", or clear it in that file to use the tests' score" : "";
  const advice = isPending(question, answer) ? ` Enter a score again${alternative}.` : "";
  return (advice ? createNotice : createNote)(`${text}. Outdated: ${entry.change}.${advice}`);
}

function renderScoreHint() {
  const row = graderEntries.getRow(question, answer);
  const isValid = isValidRow(row);
  const hasConflict = parseScore(row.mark) !== null && isPending(question, answer);
  let hint = `of ${question.points}`;
  if (!isValid) hint = `Expected a number from 0 to ${question.points}.`;
  else if (hasConflict) hint += ". It conflicts with another file's score.";
  else if (answer.tests.length) hint += `. Overrides the tests' ${formatScore(sumTestScores(answer))}.`;
  Object.assign(getElement("score-hint"), { textContent: hint, className: !isValid || hasConflict ? "invalid" : "" });
  getElement("score").ariaInvalid = !isValid;
  getElement("other-entries").replaceChildren(...listOtherEntries(answer).map(describeEntry));
}

/** List the lines of all graders' comments on this question, the most used first. */
function renderEarlierComments() {
  const rows = [...graderEntries.listRows(), ...review.entries.filter((e) => !graderEntries.isOwnEntry(e))];
  const lines = rows.filter((row) => row.question === question.name).flatMap((row) => row.comment.split("\n"));
  const groups = [...Map.groupBy(lines.filter((line) => line.trim()), (line) => line.trim())];
  groups.sort((a, b) => b[1].length - a[1].length);
  getElement("earlier-comments").replaceChildren(
    ...groups.map(([line], index) =>
      createElement(
        "button",
        { title: line, onclick: () => appendComment(line) },
        index < MAX_COMMENT_SHORTCUTS ? createElement("kbd", {}, `Alt+${index + 1}`) : "",
        ` ${line}`,
      ),
    ),
  );
}

function selectAnswer(selected, movesFocus = true) {
  answer = selected;
  Object.assign(settings, { questionName: question.name, student: answer.student });
  const row = graderEntries.getRow(question, answer);
  getElement("score").value = row.mark ?? "";
  getElement("comment").value = row.comment;
  renderProgress();
  renderAnswer();
  renderScoreHint();
  renderEarlierComments();
  getElement("students").querySelector("[aria-current=true]").scrollIntoView({ block: "nearest" });
  if (movesFocus) {
    getElement("score").focus({ preventScroll: true });
    getElement("score").select();
  }
  localStorage.setItem(SETTINGS_KEY, JSON.stringify(settings));
}

/** Show the question `name`, at the same student unless the filter excludes them. */
function selectQuestion(name, movesFocus = true) {
  question = review.questions.find((each) => each.name === name) ?? review.questions[0];
  answer = null;
  const answers = listVisibleAnswers();
  const findStudent = (answers) => answers.find((each) => each.student === settings.student);
  renderRubric();
  selectAnswer(findStudent(answers) ?? answers[0] ?? findStudent(question.answers) ?? question.answers[0], movesFocus);
}

function moveByStudents(step) {
  const answers = listVisibleAnswers();
  const next = answers[answers.indexOf(answer) + step];
  selectAnswer(next ?? answer);
  if (!next && step > 0) showMessage("That was the last student. Select another question, or export.");
}

function moveByQuestions(step) {
  selectQuestion((review.questions[review.questions.indexOf(question) + step] ?? question).name);
}

function scrollAnswer(direction) {
  getElement("answer").scrollBy(0, direction * 0.8 * getElement("answer").clientHeight);
}

function confirmEntry() {
  if (isValidRow(graderEntries.getRow(question, answer))) moveByStudents(1);
}

function saveEntry() {
  const content = { mark: getElement("score").value, comment: getElement("comment").value.trim() };
  graderEntries.saveDraft({ ...graderEntries.getRow(question, answer), ...content });
  renderProgress();
  renderScoreHint();
}

function appendComment(line) {
  const field = getElement("comment");
  if (!field.value.split("\n").includes(line)) field.value = `${field.value.trim()}\n${line}`.trim();
  saveEntry();
}

function changeGrader() {
  const field = getElement("grader");
  field.value = field.value.trim().replace(/[^\p{L}\p{M}\p{N}_-]+/gu, "-"); // it names a file
  if (field.value === settings.grader) return;
  const previous = graderEntries;
  settings.grader = field.value;
  graderEntries = new GraderEntries(review, settings.grader);
  if (!previous.grader) previous.moveDraftsTo(graderEntries);
  selectAnswer(answer, false);
}

function exportEntries() {
  changeGrader();
  if (!settings.grader) {
    getElement("grader").focus();
    return showMessage("Enter your name under Grader. It names the exported file.", true);
  }
  for (const each of review.questions) {
    const invalid = each.answers.find((answer) => !isValidRow(graderEntries.getRow(each, answer)));
    if (!invalid) continue;
    settings.student = invalid.student;
    selectQuestion(each.name);
    return showMessage("Nothing was exported. Correct this score first.", true);
  }
  const url = URL.createObjectURL(new Blob([graderEntries.formatCsv()], { type: "text/csv" }));
  createElement("a", { href: url, download: graderEntries.fileName }).click();
  for (const draft of graderEntries.drafts.values()) graderEntries.saveDraft(draft, true);
  showMessage(
    `Exported ${graderEntries.fileName}. It counts once it is in the output directory under exactly ` +
      "that name, replacing any earlier one, and kdlesson grade has run again.",
  );
}

function findShortcutAction({ key, code, altKey, ctrlKey, metaKey, target, isComposing }) {
  if (isComposing || (altKey && ctrlKey)) return null; // an input method, or AltGr
  if (ctrlKey || metaKey) return { Enter: confirmEntry, s: exportEntries }[key];
  if (!altKey) {
    if (target.id === "grader") return key === "Enter" && (() => getElement("score").focus());
    const actions = { Enter: confirmEntry, PageDown: () => scrollAnswer(1), PageUp: () => scrollAnswer(-1) };
    return target.id === "score" && actions[key];
  }
  const button = /^Digit[1-9]$/.test(code) && getElement("earlier-comments").children[code.at(-1) - 1];
  // On a Mac, Option with a digit types characters such as # and [, which a comment may need.
  if (button && (/\d/.test(key) || target.id !== "comment")) return () => button.click();
  return {
    ArrowDown: () => moveByStudents(1),
    ArrowUp: () => moveByStudents(-1),
    PageDown: () => moveByQuestions(1),
    PageUp: () => moveByQuestions(-1),
  }[key];
}

addEventListener("keydown", (event) => {
  const action = findShortcutAction(event);
  if (!action) return;
  event.preventDefault();
  action();
});
addEventListener("storage", (event) => {
  if (!event.key?.startsWith(graderEntries.storagePrefix)) return; // a draft from another tab
  graderEntries = new GraderEntries(review, settings.grader);
  selectAnswer(answer, false);
});

for (const [id, name] of [["pending-only", "isPendingOnly"], ["hide-names", "hidesNames"]]) {
  getElement(id).checked = settings[name];
  getElement(id).onchange = (event) => {
    settings[name] = event.target.checked;
    selectQuestion(question.name, false);
  };
}
const graderNames = review.entries.flatMap((entry) => entry.file.match(/^marks-(.+)\.csv$/i)?.[1] ?? []);
getElement("graders").append(...[...new Set(graderNames)].map((name) => new Option(name)));
getElement("grader").value = settings.grader;
getElement("grader").onchange = changeGrader;
getElement("question").onchange = (event) => selectQuestion(event.target.value, false);
getElement("score").oninput = getElement("comment").oninput = saveEntry;
getElement("previous").onclick = () => moveByStudents(-1);
getElement("next").onclick = () => moveByStudents(1);
getElement("export").onclick = exportEntries;
selectQuestion(settings.questionName);
