// Joins Streamlit to the view. Streamlit calls this again whenever the data or the theme changes.

function loadScripts() {
  const url = (path) => new URL(`gatviz/${path}`, location.href).href;
  const vis = new Promise((onload, onerror) => {
    const script = document.createElement("script");
    document.head.append(Object.assign(script, { src: url("vis/vis-network.min.js"), onload, onerror }));
  });
  return Promise.all([import(url("web/mount.js")), vis]);
}

export default function ({ parentElement: root, data, setTriggerValue }) {
  const payload = JSON.parse(data);
  root.act = (action) => setTriggerValue("act", action);
  window.gatvizScripts ??= loadScripts();
  if (!payload) return undefined;
  window.gatvizScripts.then(
    ([{ mount }]) => {
      root.view ??= mount(root, payload.live ? (action) => root.act(action) : undefined);
      root.view.show(payload);
    },
    () => root.append("The picture's scripts did not load. Check that gatviz is running, and reload."),
  );
  return () =>
    setTimeout(() => {
      if (root.isConnected) return;
      root.view?.destroy();
      root.view = null;
    });
}
