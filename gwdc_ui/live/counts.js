// A table of counts. Only the cells that hold something are made, so a large one stays light.

function buildCounts(parent, { axes, rows, columns, cells }, onClick) {
  const grid = add(parent, "div", "counts");
  const put = (tag, className, text, row, column) => {
    const element = add(grid, tag, className, text);
    element.style.gridArea = `${row + 2} / ${column + 2}`;
    return element;
  };
  grid.style.gridTemplateColumns = `max-content repeat(${columns.length}, minmax(max-content, 1fr))`;
  grid.classList.toggle("dense", Math.max(rows.length, columns.length) > 8);
  put("span", "top side", axes[0], -1, -1);
  columns.forEach((name, j) => put("span", "top", columns.length > 4 ? name : `${axes[1]} ${name}`, -1, j));
  rows.forEach((name, i) => (put("span", "side", name, i, -1).title = name));
  for (const [i, j, text, background] of cells) {
    const title = `${axes[0]} ${rows[i]}, ${axes[1]} ${columns[j]}: ${text}`.trim();
    Object.assign(put("button", "", text, i, j), { title, ariaLabel: title, onclick: () => onClick([i, j]) }).style.background = background;
  }
}
