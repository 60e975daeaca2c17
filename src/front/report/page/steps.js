// The steps of the browser's history, each with the position at which the reader left it.

const STORAGE_KEY = `git scars ${location.pathname}`;

/**
 * By the id of their step. A step's own state cannot hold one, as Back gives no notice before it leaves the step.
 * @type {Record<string, Position>}
 */
const positions = loadPositions();
let currentStep = "";

function loadPositions() {
  try {
    return JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "{}");
  } catch {
    // A sandbox may refuse storage. Then a position lasts until the page is left.
    return {};
  }
}

function storePositions() {
  leaveStep();
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(positions));
  } catch {
    // As in loadPositions.
  }
}

function leaveStep() {
  if (currentStep) positions[currentStep] = currentPosition();
}

/**
 * Takes up the step that the browser is at, and returns its position if the reader has been there.
 * @returns {Position | undefined}
 */
function enterStep() {
  currentStep = history.state?.step ?? String(Math.random());
  if (!history.state?.step) history.replaceState({ step: currentStep }, "");
  return positions[currentStep];
}

function addStep(/** @type {string} */ address) {
  leaveStep();
  history.pushState(null, "", address);
  enterStep();
}
