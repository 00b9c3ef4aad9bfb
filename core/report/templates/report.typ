#let report = json("data.json")
#let sans = "DejaVu Sans"
#set document(title: report.title)
#set text(font: ("Libertinus Serif", sans), size: 11pt, lang: "en", ligatures: false)
#set page(
  paper: "us-letter",
  margin: 1in,
  header: align(center, text(font: sans, size: 9pt, weight: "bold", fill: rgb("#a33c00"), report.notice)),
  footer: context align(center, text(size: 9pt, counter(page).display("1 of 1", both: true))),
)
#show heading: set text(font: sans, size: 12.5pt)
#show heading: set block(above: 1.6em, below: 0.9em)

#let caption(exhibit) = text(font: sans, size: 8pt)[*#exhibit.label.* #exhibit.caption]

#let words(part) = block(breakable: part.text.len() > 1500, below: 1em, {
  if part.text != "" { par(part.text) }
  if part.caveat != "" {
    block(above: 0.6em, inset: (left: 7pt, y: 2pt), stroke: (left: 1.5pt + gray), text(font: sans, size: 8pt, part.caveat))
  }
})

// What is short stays on one page.
#let whole(body) = context block(breakable: measure(body, width: 6.5in).height > 4in, above: 1.4em, below: 1.2em, body)

#let tabulated(part) = whole({
  block(sticky: true, below: 0.7em, caption(part))
  set text(font: sans, size: if part.headings.len() > 6 { 6.5pt } else { 7.5pt })
  set par(leading: 0.45em)
  table(
    columns: part.headings.len(),
    align: part.numeric.map(numeric => if numeric { right } else { left }),
    stroke: (x, y) => (bottom: if y == 0 { 0.9pt + luma(70) } else { 0.4pt + luma(200) }),
    inset: 4pt,
    table.header(..part.headings.map(strong)),
    ..part.rows.join().map(lines => table.cell(breakable: lines.first().len() > 600, {
      lines.first()
      for small in lines.slice(1) { linebreak(); text(size: 0.85em, fill: luma(70), small.replace(" ", "\u{a0}")) }
    })),
  )
})

#let drawn(part) = block(breakable: false, above: 1.4em, below: 1.4em, layout(room => {
  let picture = image(part.name + ".svg", alt: part.alt, width: room.width * if part.wide { 1 } else { 0.7 })
  if measure(picture).height > 7.9in { picture = image(part.name + ".svg", alt: part.alt, height: 7.9in) }
  align(center, picture)
  caption(part)
}))

#let titles(size) = {
  par(text(font: sans, size: size, weight: "bold", report.title))
  par(text(font: sans, size: 10pt, report.subtitle))
}

#if report.cover.len() > 0 {
  align(center + horizon, {
    titles(20pt)
    v(3em)
    for line in report.cover { par(text(size: 13pt, line)) }
  })
  pagebreak()
} else { titles(16pt) }

#for (number, section) in report.sections.enumerate() {
  if number == 1 { whole(outline(title: "Contents")) }
  heading(if section.title == "Methods" { "Appendix: Methods" } else { section.title })
  // A long summary is set smaller, to keep it to a page.
  set text(size: if number == 0 and section.blocks.map(part => part.at("text", default: "").len()).sum(default: 0) > 3000 { 9.5pt } else { 11pt })
  for part in section.blocks { (text: words, table: tabulated, figure: drawn).at(part.kind)(part) }
}
