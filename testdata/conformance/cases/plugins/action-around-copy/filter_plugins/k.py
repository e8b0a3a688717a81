import jinja2


@jinja2.pass_context
def addr(context, name):
    return [
        context.get("hostvars").get(context.get("inventory_hostname")).get("inventory_hostname"),
        context[name],
        context.get("absent"),
        context.environment.call_filter("upper", "a"),
    ]


class FilterModule:
    def filters(self):
        return {"addr": addr, "b64encode": lambda x: "mine"}
