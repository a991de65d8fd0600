// The settings, kept after the # of the page's address.

const parameters = () => new URLSearchParams(location.hash.slice(1));

export function read(name, usual) {
  return parameters().get(name) ?? usual;
}

export function store(changes, defaults = {}) {
  const next = parameters();
  for (const [name, value] of Object.entries(changes)) {
    if (String(value) === defaults[name]) next.delete(name);
    else next.set(name, value);
  }
  history.replaceState(null, "", `#${String(next).replaceAll("%2C", ",")}`);
}

// Rows of numbers, written as 1,2_3,4.
export const packed = (rows) => rows.map((row) => row.join(",")).join("_");
export const unpacked = (text) => (text ? text.split("_").map((row) => row.split(",").map(Number)) : []);
