{% macro totals(tests) -%}
tests="{{ tests | length }}"
{%- for name, element in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")) %} {{ name }}="{{ tests | selectattr("element", "eq", element) | list | length }}"{% endfor %}
{%- endmacro %}
<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="iroracle">
{% for name, properties, tests in suites %}
<testsuite name="{{ name }}" {{ totals(tests) }}>
{% if properties %}
<properties>{% for key, value in properties %}<property name="{{ key }}" value="{{ value }}"/>{% endfor %}</properties>
{% endif %}
{% for test in tests %}
<testcase classname="{{ test.group }}" name="{{ test.name }}"
{%- if test.element %}><{{ test.element }} type="{{ test.type }}" message="{{ test.message }}">{{ test.details }}</{{ test.element }}></testcase>
{% else %}/>
{% endif %}
{% endfor %}
</testsuite>
{% endfor %}
</testsuites>
