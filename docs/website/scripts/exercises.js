// Connects the markup of exercises.py to an editor, local storage and the checker.
import { indentLess, indentMore } from "@codemirror/commands";
import { createEditor, getCode, setCode } from "./editor.js";
import { loadPython, runCheck, unavailableReason } from "./python.js";
import { showReplay } from "./replay.js";
import { loadAnswer, saveAnswer, watchAnswers } from "./storage.js";

function setUpExercise(element) {
  const find = (selector) => element.querySelector(selector);
  const showMessage = (text) => (find(".report").textContent = text);
  const { exercise: name, function: functionName, imports } = element.dataset;
  const starterCode = find(".editor").textContent;
  let isSyncing = false;
  find(".editor").replaceChildren();
  const editor = createEditor(find(".editor"), {
    code: loadAnswer(element.id).code ?? starterCode,
    label: `Your code for ${functionName}`,
    onChange: saveCode,
    onSubmit: checkCode,
  });

  function saveCode() {
    // Saving another tab's edit again would overwrite what was typed there since.
    if (isSyncing) return;
    if (!saveAnswer(element.id, { code: getCode(editor) })) {
      showMessage("This browser is not saving your code. Copy it before you leave the page.");
    }
  }

  function syncCode() {
    isSyncing = true;
    setCode(editor, loadAnswer(element.id).code ?? getCode(editor));
    isSyncing = false;
  }

  function showResult({ html, passed, replay }) {
    if (replay) return showReplay(find(".replay"), replay);
    find(".report").innerHTML = html; // escaped by the checker
    saveAnswer(element.id, { passed });
  }

  function showRunning(stopCheck) {
    showMessage("Checking…");
    find(".stop").onclick = stopCheck;
    find(".stop").hidden = false;
  }

  async function checkCode() {
    if (unavailableReason || element.ariaBusy === "true") return;
    element.ariaBusy = true;
    find(".replay").hidden = true;
    showMessage("Loading Python, about 20 MB the first time…");
    try {
      const request = { name, functionName, imports, code: getCode(editor) };
      await runCheck(request, { onStart: showRunning, onResult: showResult });
    } catch (error) {
      showMessage(error.message);
    }
    if (document.activeElement === find(".stop")) find(".check").focus();
    find(".stop").hidden = true;
    element.ariaBusy = false;
  }

  function resetCode() {
    if (!confirm("Replace your code with the code that this exercise starts with?")) return;
    setCode(editor, starterCode);
    saveAnswer(element.id, { passed: false });
  }

  function runCommand(command) {
    command(editor);
    editor.focus();
  }

  find(".check").onclick = checkCode;
  find(".reset").onclick = resetCode;
  find(".indent").onclick = () => runCommand(indentMore);
  find(".dedent").onclick = () => runCommand(indentLess);
  watchAnswers(syncCode);
  if (unavailableReason) {
    showMessage(unavailableReason);
  } else {
    if (loadAnswer(element.id).passed) showMessage("Your last check of this exercise passed.");
    // Python loads while the learner types. If that fails, Check tries again and reports why.
    const preloadPython = () => loadPython().catch(() => {});
    for (const type of ["click", "input"]) find(".editor").addEventListener(type, preloadPython);
  }
}

document.querySelectorAll("[data-exercise]").forEach(setUpExercise);
