// Rows that users fill in: the layers, and the posts.

class Rows {
  // `cells` gives the controls of a row. Each is [its key, its label, choices if it has any].
  constructor(container, cells, onChange) {
    Object.assign(this, { container, cells, onChange, rows: [] });
  }

  replace(rows) {
    this.rows = [];
    this.container.replaceChildren();
    rows.forEach((row) => this.add(row));
  }

  add(given) {
    const row = { ...given };
    const controls = this.cells(row).map(([key, label, choices]) => {
      const options = choices?.map(([value, text]) => element("option", { value }, text));
      const input = options ? element("select", {}, ...options) : element("input", { autocomplete: "off", dir: "auto" });
      input.value = row[key] ?? "";
      input.oninput = () => (row[key] = input.value.trim());
      input.onchange = () => this.onChange();
      return element("label", {}, label, input);
    });
    const remove = element("button", { type: "button", className: "small" }, "Remove");
    const line = element("div", {}, ...(row.file ? [element("bdi", {}, row.file)] : []), ...controls, remove);
    remove.onclick = () => {
      this.rows = this.rows.filter((other) => other !== row);
      line.remove();
      this.onChange();
    };
    this.rows.push(row);
    this.container.append(line);
    return line;
  }
}
