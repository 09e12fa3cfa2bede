// Typing points chooses the override.
const points = document.querySelector("[name=points]");
points?.addEventListener("input", () => {
  if (points.value) points.form.elements.grade.value = "override";
});
