// Draws each <canvas data-history>. Its other data attributes name the series and give their labels.
const measurements = JSON.parse(document.getElementById("history").textContent);
const COLORS = { lowest: "#16a34a", median: "#2563eb", highest: "#94a3b8", new_lowest: "#0d9488", analog_lowest: "#9333ea", used_lowest: "#a16207", written: "#dc2626", views_per_day: "#d97706" };

for (const canvas of document.querySelectorAll("canvas[data-history]")) {
  const series = Object.keys(COLORS).filter((name) => name in canvas.dataset && measurements.some((each) => each[name] !== null));
  const datasets = series.map((name) => ({
    label: canvas.dataset[name],
    data: measurements.map((measurement) => measurement[name]),
    borderColor: COLORS[name],
    backgroundColor: COLORS[name],
    borderDash: name.endsWith("_lowest") ? [5, 4] : [],
    spanGaps: true,
    ...(name === "written" && { showLine: false, pointStyle: "rectRot", pointRadius: 6 }),
  }));
  if (!series.length) {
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
      plugins: { legend: { display: !series.includes("views_per_day"), labels: { boxHeight: 8, usePointStyle: true } } },
    },
  });
}
