// Unpacks what case_data.py packed.

const RUNS = findAll("[name=on] option").slice(1).map((option) => option.value);

// Each case, with its result in each run that has one.
async function loadCases() {
  const packed = atob(find("#data").textContent);
  const bytes = new Uint8Array(packed.length);
  for (let at = 0; at < packed.length; at++) bytes[at] = packed.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const { pool, columns, betweenSteps } = await new Response(stream).json();
  pool.forEach((value, position) => {
    if (Array.isArray(value)) pool[position] = value.map((part) => pool[part]);
  });
  const cases = new Map();
  columns.forEach((column, number) => {
    for (let at = 0; at < column.length; at += 2) {
      if (!cases.has(column[at])) {
        const [id, area, title, source, inputs] = pool[column[at]];
        cases.set(column[at], { id, area, title, source, inputs, results: [] });
      }
      const [verdict, reason, rules, deviations, steps, documented, expected, actual, reworded, waiver] =
        pool[column[at + 1]];
      const command = () => steps.join(betweenSteps);
      cases.get(column[at]).results.push({
        run: RUNS[number], verdict, reason, rules, deviations, command, documented, expected, actual, reworded, waiver,
      });
    }
  });
  return [...cases.values()];
}

function searchText(it) {
  if (!it.text) {
    const said = it.results.flatMap((each) => {
      const isHazard = each.verdict === "PASS" && each.reason;
      const diagnostics = [each.documented, each.expected, each.actual].map((behavior) => behavior?.[2]);
      return [each.reason, each.waiver?.[1], isHazard ? "hazard" : "", ...each.rules, ...each.deviations, ...diagnostics];
    });
    it.text = [it.id, it.title, ...it.inputs.flat(), ...new Set(said)].join("\n").toLowerCase();
  }
  return it.text;
}
