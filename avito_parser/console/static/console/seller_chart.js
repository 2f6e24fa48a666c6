// Draws a seller's prices against the others' median. It runs again whenever a live page is drawn again.
{
  for (const old of Object.values(Chart.instances)) if (!old.canvas.isConnected) old.destroy();

  const canvas = document.getElementById("seller-chart");
  const weeks = JSON.parse(document.getElementById("seller-weeks").textContent);
  const format = { style: "percent", signDisplay: "exceptZero", minimumFractionDigits: 0, maximumFractionDigits: 1 };
  const theirs = { label: canvas.dataset.seller, data: weeks.map((week) => week.to_others), borderColor: "#2563eb", backgroundColor: "#2563eb" };
  const others = { label: canvas.dataset.others, data: weeks.map(() => 0), borderColor: "#94a3b8", backgroundColor: "#94a3b8", borderDash: [5, 4], pointRadius: 0 };

  new Chart(canvas, {
    type: "line",
    data: { labels: weeks.map((week) => week.at), datasets: [theirs, others] },
    options: {
      animation: false,
      maintainAspectRatio: false,
      locale: document.documentElement.lang,
      scales: { x: { offset: true }, y: { grace: "10%", suggestedMin: -0.01, suggestedMax: 0.01, ticks: { format } } },
      plugins: {
        legend: { labels: { boxHeight: 8, usePointStyle: true } },
        tooltip: { callbacks: { footer: ([point]) => `${canvas.dataset.parts}: ${weeks[point.dataIndex].parts}` } },
      },
    },
  });
}
