// Draws each <canvas data-history>. Its other data attributes name the series and give their labels.
const measurements = JSON.parse(document.getElementById("history").textContent);
const COLORS = { lowest: "#16a34a", median: "#2563eb", highest: "#94a3b8", views_per_day: "#d97706" };

for (const canvas of document.querySelectorAll("canvas[data-history]")) {
  const series = Object.keys(COLORS).filter((name) => name in canvas.dataset);
  const datasets = series.map((name) => ({
    label: canvas.dataset[name],
    data: measurements.map((measurement) => measurement[name]),
    borderColor: COLORS[name],
    backgroundColor: COLORS[name],
    spanGaps: true,
  }));
  if (datasets.every((dataset) => dataset.data.every((value) => value === null))) {
    canvas.replaceWith(canvas.dataset.empty ?? "");
    continue;
  }
  new Chart(canvas, {
    type: "line",
    data: { labels: measurements.map((measurement) => measurement.at), datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      locale: document.documentElement.lang,
      scales: { x: { offset: true }, y: { grace: "10%", beginAtZero: series.includes("views_per_day") } },
      plugins: { legend: { display: series.length > 1, labels: { boxWidth: 12 } } },
    },
  });
}
