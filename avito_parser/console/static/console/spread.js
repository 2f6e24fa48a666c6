// Draws <canvas data-spread>: a part's listings along the price, a row for each verdict and each other market, with lines across.
{
  const { rows, lines } = JSON.parse(document.getElementById("spread").textContent);
  const COLORS = { confirmed: "#16a34a", unconfirmed: "#f59e0b", rejected: "#dc2626", passed: "#16a34a", undecided: "#94a3b8", removed: "#94a3b8", new: "#0d9488", analog: "#9333ea", used: "#a16207", reference: "#2563eb", floor: "#dc2626", cost: "#64748b" };
  const locale = document.documentElement.lang;
  const roubles = (price) => `${Math.round(price).toLocaleString(locale)} ₽`;
  const colored = (name) => ({ borderColor: COLORS[name], backgroundColor: `${COLORS[name]}99` });
  const prices = [...rows.flatMap((row) => row.points), ...lines].map((each) => each.price);
  const [least, most] = [Math.min(...prices), Math.max(...prices)];

  const points = rows.map((row, place) => ({
    label: row.label,
    // Spread over the row's height, so that equal prices do not hide each other.
    data: row.points.map((point, index) => ({ ...point, x: point.price, y: place + [0, 0.22, -0.22][index % 3] })),
    pointStyle: row.points.map((point) => (point.isToOrder ? "triangle" : "circle")),
    pointRadius: 5,
    pointHoverRadius: 7,
    ...colored(row.name),
  }));
  const across = lines.map((line) => ({
    label: `${line.label}: ${roubles(line.price)}`,
    data: [-0.5, rows.length - 0.5].map((y) => ({ x: line.price, y })),
    showLine: true,
    pointRadius: 0,
    pointHitRadius: 0,
    borderWidth: 2,
    borderDash: line.name === "reference" ? [] : [5, 4],
    ...colored(line.name),
  }));

  new Chart(document.querySelector("canvas[data-spread]"), {
    type: "scatter",
    data: { datasets: [...points, ...across] },
    options: {
      animation: false,
      maintainAspectRatio: false,
      locale,
      scales: {
        // One placeholder of 999,999 would otherwise press all real prices into a dot.
        x: { type: most > 10 * least ? "logarithmic" : "linear", suggestedMin: least * 0.9, suggestedMax: most * 1.05, ticks: { maxRotation: 0, maxTicksLimit: 10 } },
        y: {
          reverse: true,
          min: -0.5,
          max: rows.length - 0.5,
          afterBuildTicks: (axis) => (axis.ticks = rows.map((row, value) => ({ value }))),
          ticks: { callback: (place) => `${rows[place].label}: ${rows[place].points.length}` },
        },
      },
      plugins: {
        legend: { labels: { boxHeight: 0, boxWidth: 18, filter: (item) => item.datasetIndex >= rows.length } },
        tooltip: { filter: (item) => item.raw.title, callbacks: { label: ({ raw }) => [`${roubles(raw.price)} · ${raw.title}`, raw.why] } },
      },
      onClick: (event, [hit], chart) => {
        const id = hit && chart.data.datasets[hit.datasetIndex].data[hit.index].id;
        if (id) location.hash = `listing-${id}`;
      },
    },
  });
}
