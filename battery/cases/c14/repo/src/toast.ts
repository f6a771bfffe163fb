const STYLE = { position: "fixed", right: "16px", bottom: "16px" };

export function toast(text: string): void {
  const box = document.createElement("div");
  Object.assign(box.style, STYLE);
  box.textContent = text;
  document.body.append(box);
  setTimeout(() => box.remove(), 4000);
}
