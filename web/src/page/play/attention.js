// Gets the attention of a player whose tournament game is ready.

const VIBRATION_MS = [200, 100, 200];
const NOTES_HZ = [660, 880];
const NOTE_SECONDS = 0.18;

/** @type {AudioContext | null} */
let audio = null;

/** A browser plays a sound only once it has been prepared during a tap or a key. */
export function prepareSound() {
  audio ??= new AudioContext();
  if (audio.state !== "running") audio.resume().catch(() => {});
}

export function callPlayer() {
  if ("vibrate" in navigator) navigator.vibrate(VIBRATION_MS);
  // A sound that cannot be played now would be played late.
  if (audio?.state !== "running") return;
  for (const [index, frequency] of NOTES_HZ.entries()) {
    const note = new OscillatorNode(audio, { frequency });
    note.connect(new GainNode(audio, { gain: 0.2 })).connect(audio.destination);
    note.start(audio.currentTime + index * NOTE_SECONDS);
    note.stop(audio.currentTime + (index + 1) * NOTE_SECONDS);
  }
}
