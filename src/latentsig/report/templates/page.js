const decoded = base64 => Uint8Array.from(atob(base64), letter => letter.charCodeAt(0));
const unpacked = base64 => new Response(new Blob([decoded(base64)]).stream().pipeThrough(new DecompressionStream("gzip")));

// Gives the same promise every time, and starts it only when it is first needed.
function once(load) {
  let promise;
  return () => promise ??= load();
}

function download(blob, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = name;
  link.click();
}

function say(box, text) {
  box.querySelector("[role=status]").textContent = text;
}

document.querySelector("#copy").addEventListener("click", async () => {
  const methods = document.querySelector("#methods-text");
  getSelection().selectAllChildren(methods);
  const copied = await navigator.clipboard?.writeText(methods.textContent).then(() => true, () => false);
  say(methods.parentNode, copied ? "Copied." : "Selected; press Ctrl+C to copy.");
});
