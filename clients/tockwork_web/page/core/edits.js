// What is typed into the page's form and not yet saved. It ends when the user leaves that form.

/** By field. @type {Map<string, string>} */
export const edits = new Map();
