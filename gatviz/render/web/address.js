// Keeps the address bar in step with the view, with no call to the server and no history entry.

let waiting = {};

// A value of null takes its name out. Browsers limit how often this may be done, hence the delay.
export function setAddress(values) {
  const path = location.pathname;
  if (!Object.keys(waiting).length) setTimeout(() => write(path), 120);
  Object.assign(waiting, values);
}

function write(path) {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(waiting)) {
    if (value === null) url.searchParams.delete(name);
    else url.searchParams.set(name, value);
  }
  waiting = {};
  if (path === url.pathname && url.href !== location.href) history.replaceState(history.state, "", url);
}
