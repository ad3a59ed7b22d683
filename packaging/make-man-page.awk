# Turns one --help into roff. A subcommand's becomes one section of the page.

function roff(text) {
  gsub(/\\/, "\\e", text)
  gsub(/-/, "\\-", text)
  gsub(/'/, "\\(aq", text)
  return "\\&" text
}

function trimmed(text) {
  gsub(/^ +| +$/, "", text)
  return text
}

function heading(text) {
  print subcommand ? ".SS " toupper(substr(text, 1, 1)) tolower(substr(text, 2)) : ".SH " toupper(text)
}

# CLI11 starts a description in column 31: on the term's line if there is room, or else on the next.
function list_item(term, description) {
  if (term ~ /^ *$/ || term ~ / $/ && description ~ /^[A-Za-z][a-z ]/) {
    description = trimmed(description)
  } else {
    term = term description
    description = ""
  }
  term = trimmed(term)
  gsub(/, *-/, ", -", term)
  if (term) print ".TP\n\\fB" roff(term) "\\fR"
  if (description) print roff(description) "\n.br"
}

BEGIN { print ".nh\n.ad l" }
NR == 1 && subcommand { print ".SH " toupper(name " " subcommand) "\n" roff($0) "\n.PP"; next }
NR == 1 { print ".SH NAME\n" name " \\- " roff($0) "\n.SH SYNOPSIS"; next }
/^$/ { in_list = 0; print ".PP"; next }
/^[A-Z][A-Za-z]*( [a-z]+)?:$/ {
  in_list = tolower($0) ~ /^(options|positionals|subcommands):$/
  heading(substr($0, 1, length($0) - 1))
  next
}
in_list { list_item(substr($0, 1, 30), substr($0, 31)); next }
/^(Usage:| )/ { print ".nf\n" roff($0) "\n.fi"; next }
{ print roff($0) }
