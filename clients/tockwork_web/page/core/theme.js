// Light, dark, or as the system has it.

const KEY = "tockwork.theme";

export const theme = () => localStorage.getItem(KEY) ?? "light dark";

/** @param {string} scheme a value of the CSS property color-scheme */
export function setTheme(scheme) {
  localStorage.setItem(KEY, scheme);
  document.documentElement.style.colorScheme = scheme;
}
