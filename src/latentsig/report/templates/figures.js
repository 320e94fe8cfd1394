const PNG_SCALE = 3;
const POINTER_REACH = 14;
const MOST_MARKS = 30;

// Label points, whose `x` and `y` are shares of the picture.
function mark(box, points) {
  const picture = box.querySelector(".picture");
  picture.querySelectorAll(".mark").forEach(old => old.remove());
  for (const { name, x, y } of points.slice(0, MOST_MARKS)) {
    const ring = picture.appendChild(document.createElement("span"));
    ring.className = x > 0.6 ? "mark leftward" : "mark";
    ring.style.left = `${100 * x}%`;
    ring.style.top = `${100 * y}%`;
    ring.appendChild(document.createElement("span")).textContent = name;
  }
}

// `points` gives those that can be looked up, and `kept` those that stay marked.
function followPointer(box, points, kept = () => []) {
  const image = box.querySelector("img");
  const look = async ({ clientX, clientY }) => {
    const { left, top, width, height } = image.getBoundingClientRect();
    let nearest = [];
    let reach = POINTER_REACH;
    for (const point of await points()) {
      const distance = Math.hypot(left + point.x * width - clientX, top + point.y * height - clientY);
      if (distance < reach) {
        reach = distance;
        nearest = [point];
      }
    }
    mark(box, [...nearest, ...kept()]);
  };
  image.addEventListener("pointermove", look);
  image.addEventListener("pointerdown", look);
}

for (const box of document.querySelectorAll("figure[data-points]")) {
  const points = once(async () => {
    const { names, steps, x, y } = await unpacked(box.dataset.points).json();
    return names.map((name, i) => ({ name, x: x[i] / steps, y: y[i] / steps })).filter(point => point.x >= 0);
  });
  let found = [];
  followPointer(box, points, () => found);
  box.querySelector("input").addEventListener("input", async ({ target }) => {
    const all = await points();
    const query = target.value.trim().toLowerCase();
    const names = new Set([query, ...query.split(/[\s,;]+/)]);
    found = query ? all.filter(({ name }) => [name, ...name.split(/ \(|\)$/)].some(part => part && names.has(part.toLowerCase()))) : [];
    mark(box, found);
    say(box, query && !found.length ? "No point has that name." : "");
  });
}

for (const button of document.querySelectorAll("[data-save]")) {
  const box = button.closest("[data-name]");
  const image = box.querySelector("img");
  button.addEventListener("click", () => {
    const name = `${box.dataset.name}.${button.dataset.save}`;
    if (button.dataset.save === "svg") {
      download(new Blob([decoded(image.src.split(",")[1])], { type: "image/svg+xml" }), name);
      return;
    }
    const canvas = document.createElement("canvas");
    canvas.width = PNG_SCALE * image.naturalWidth;
    canvas.height = PNG_SCALE * image.naturalHeight;
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    canvas.toBlob(blob => download(blob, name));
  });
}

// On a phone, a wide figure fits the screen, and a tap enlarges it.
for (const box of document.querySelectorAll("figure.wide")) {
  box.querySelector("img").addEventListener("click", () => box.classList.add("enlarged"));
}
