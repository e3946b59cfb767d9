// The dashboard's forms send JSON to the API, so a refusal leaves all that was typed in place.
export const one = (selector, within = document) => within.querySelector(selector);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];
export const items = (text) => text.split(",").map((item) => item.trim()).filter(Boolean);

export async function call(method, url, body) {
  const isFile = body instanceof File;
  const headers = { "Content-Type": isFile ? "application/octet-stream" : "application/json" };
  const response = await fetch(url, { method, headers, body: isFile ? body : JSON.stringify(body) });
  const answer = await response.json();
  if (response.ok) return answer;
  throw new Error(answer.detail);
}

export async function attempt(within, button, work) {
  const problem = one(".problem[hidden], .problem[data-ours]", within);
  problem.hidden = button.disabled = true;
  try {
    await work();
  } catch (error) {
    Object.assign(problem, { hidden: false, textContent: error.message }).dataset.ours = "";
    problem.focus();
  }
  button.disabled = false;
}

export function onSubmit(form, work) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(form, one("button.primary", form), () => work(new FormData(form)));
  });
}
