"""A model's field as a field of a form or of an API schema, with the model's default and bounds.

Django's model forms check a field's validators but do not show them on the input, and django-ninja's ModelSchema drops
them altogether.
"""

from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import Field, Model
from pydantic import Field as SchemaField


def form_field(model: type[Model], name: str, **options: Any) -> Any:
    field: Any = model._meta.get_field(name)
    return bounded_form_field(field, help_text="", **options)


def bounded_form_field(field: Field, **options: Any) -> Any:
    """A model form's `formfield_callback`."""
    return field.formfield(**_bounds(field, "min_value", "max_value"), **options)


def schema_field(model: type[Model], name: str, **options: Any) -> Any:
    field: Any = model._meta.get_field(name)
    if field.has_default() or field.null:
        options["default"] = field.get_default()
    return SchemaField(**_bounds(field, "ge", "le"), **options)


def _bounds(field: Field, least_name: str, most_name: str) -> dict[str, Any]:
    """The field's least and most values, if it has them, under these names."""
    bounds = {}
    for validator in field.validators:
        if isinstance(validator, MinValueValidator):
            bounds[least_name] = validator.limit_value
        elif isinstance(validator, MaxValueValidator):
            bounds[most_name] = validator.limit_value
    return bounds
