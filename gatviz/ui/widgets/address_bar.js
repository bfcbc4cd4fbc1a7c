export default async function ({ data }) {
  const { setAddress } = await import(new URL("gatviz/web/address.js", location.href).href);
  setAddress(data);
}
