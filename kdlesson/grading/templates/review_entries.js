// One grader's entries: those that `grade` read from their file, overlaid with unexported drafts.

const CSV_COLUMNS = ["student", "question", "out_of", "mark", "comment", "key"];
const FORMULA_START = /^\s*[=+\-@＝＋－＠]\s*\S/;

const getRowId = (row) => `${row.key}/${row.out_of}`;
const getSlotHash = (key) => key.split("-")[0];
const hasSameContent = (a, b) => parseScore(a.mark) === parseScore(b.mark) && a.comment === b.comment;

/** Return the score in `text`, null if it is blank, or NaN if it is not a number. */
function parseScore(text) {
  const normalized = String(text ?? "").normalize("NFKC").trim().replace(",", ".");
  if (!normalized) return null;
  return /^(\d+\.?\d*|\.\d+)$/.test(normalized) ? Number(normalized) : NaN;
}

const isValidRow = (row) => parseScore(row.mark) <= (row.out_of ?? Infinity);

function formatCsvCell(value) {
  const text = String(value ?? "");
  return `"${(FORMULA_START.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;
}

class GraderEntries {
  constructor(review, grader) {
    this.grader = grader;
    this.fileName = `marks-${grader}.csv`;
    this.storagePrefix = `kdlesson/${review.assignment}/drafts/${grader.toLowerCase()}/`;
    this.revisions = review.revisions;
    this.recorded = review.entries.filter((entry) => this.isOwnEntry(entry));
    this.fileName = this.recorded[0]?.file ?? this.fileName; // keep its letter case
    // Browsers share storage among local files, so another class's drafts may be there too.
    const slotHashes = new Set(
      [...review.questions.flatMap((question) => question.answers), ...this.recorded].map(({ key }) =>
        getSlotHash(key),
      ),
    );
    this.drafts = new Map();
    for (const [name, json] of Object.entries(localStorage)) {
      if (!name.startsWith(this.storagePrefix)) continue;
      const draft = JSON.parse(json);
      if (!slotHashes.has(getSlotHash(draft.key))) continue;
      // Once recorded, a draft must not undo a later edit of the file.
      if (this.isObsolete(draft)) localStorage.removeItem(name);
      else this.drafts.set(getRowId(draft), draft);
    }
  }

  /** Return whether `grade` has read `draft`, or an edit of its row that this browser did not export. */
  isObsolete(draft) {
    const isSameRow = (entry) => this.isOwnEntry(entry) && getRowId(entry) === getRowId(draft);
    const isDraft = (entry) => hasSameContent(entry, draft);
    if (this.recorded.filter(isSameRow).some(isDraft)) return true;
    if (!draft.isExported) return false;
    const revisions = this.revisions.slice(draft.revisionCount).filter(isSameRow);
    if (!draft.exports) return revisions.some(isDraft); // stored before release 0.3.9
    const earlierExports = draft.exports.slice(0, -1);
    const isEarlierExport = (entry) => earlierExports.some((each) => hasSameContent(entry, each));
    return revisions.length > earlierExports.length || !revisions.every(isEarlierExport);
  }

  isOwnEntry(entry) {
    return entry.file.toLowerCase() === this.fileName.toLowerCase();
  }

  /** Return this grader's row for the current `answer`, which may be blank. */
  getRow(question, answer) {
    // A draft from before release 0.3.9 lacks the last part of a written answer's key.
    const isCurrentDraft = (draft) =>
      answer.key.startsWith(draft.key) &&
      draft.out_of === question.points &&
      !this.recorded.some((entry) => getRowId(entry) === getRowId(draft));
    const recorded = this.recorded.find((entry) => entry.answerKey === answer.key && !entry.change);
    const row = recorded ?? this.drafts.values().find(isCurrentDraft) ?? {
      student: answer.student,
      question: question.name,
      out_of: question.points,
      mark: "",
      comment: "",
      key: answer.key,
    };
    return this.drafts.get(getRowId(row)) ?? row;
  }

  saveDraft(row, isExported = false) {
    const previous = this.drafts.get(getRowId(row)) ?? {};
    const { revisionCount = this.revisions.length, exports = [] } = previous;
    const newExports = isExported && !previous.isExported ? [{ mark: row.mark, comment: row.comment }] : [];
    const draft = { ...row, isExported, revisionCount, exports: [...exports, ...newExports] };
    this.drafts.set(getRowId(row), draft);
    localStorage.setItem(this.storagePrefix + getRowId(row), JSON.stringify(draft));
  }

  moveDraftsTo(other) {
    for (const [id, draft] of this.drafts) {
      other.saveDraft(draft);
      localStorage.removeItem(this.storagePrefix + id);
    }
  }

  /** Return every row of the file. A cleared one stays, or else `grade` would restore its entry. */
  listRows() {
    const recorded = this.recorded.map((entry) => [getRowId(entry), entry]);
    return [...new Map([...recorded, ...this.drafts]).values()];
  }

  formatCsv() {
    const rows = this.listRows().map((row) => ({ ...row, mark: isValidRow(row) ? parseScore(row.mark) : null }));
    const lines = rows.map((row) => CSV_COLUMNS.map((name) => formatCsvCell(row[name])).join(","));
    return `\ufeff${[CSV_COLUMNS.join(","), ...lines].join("\r\n")}\r\n`;
  }
}
