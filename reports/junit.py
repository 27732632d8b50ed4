"""JUnit XML: a failed test for each new finding, and a passed one for each pass without any."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from reports.markdown import finding_markdown
from reports.overview import Overview
from reports.text import visible


def junit_report(overview: Overview) -> str:
    root = Element("testsuites", name="irfuzz", time=f"{overview.seconds:.1f}")
    for title, entries in overview.groups():
        suite = SubElement(root, "testsuite", name=title)
        for entry in entries:
            problem = entry.finding.reproducer.problem
            case = _case(suite, entry.finding.target, entry.finding.folder.name)
            if entry.status == "new":
                failure = SubElement(case, "failure", type=problem.kind, message=visible(problem.message))
                failure.text = finding_markdown(entry)
            elif entry.status == "known":
                SubElement(case, "skipped", message=visible(f"known: {problem.message}"))
    suite = SubElement(root, "testsuite", name="Campaign")
    for label, programs, *_, findings in overview.pass_rows():
        if findings == "-":
            SubElement(_case(suite, "passes", label), "system-out").text = f"{programs} programs"
    if overview.futility:
        SubElement(_case(suite, "irfuzz", "campaign"), "error", message=overview.futility)
    for fault in overview.contents.faults:
        error = SubElement(
            _case(suite, "irfuzz", f"fault {fault.id}"), "error", message=visible(fault.message)
        )
        error.text = visible(fault.traceback)
    for path, cause in overview.contents.damaged.items():
        SubElement(_case(suite, "irfuzz", f"damaged {path.name}"), "error", message=visible(cause))
    for element in (root, *root):
        counts = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
        element.attrib |= {name: str(len(element.findall(f".//{tag}"))) for name, tag in counts.items()}
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


def _case(suite: Element, classname: str, name: str) -> Element:
    return SubElement(suite, "testcase", classname=visible(classname), name=visible(name))
