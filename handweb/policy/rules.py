from handweb.audit.log import record
from handweb.database import exclusive
from handweb.policy.models import Policy, PolicyChange


def change_policy(actor: str, **settings: object) -> Policy:
    """Change some settings, keeping a record of each that differs."""
    with exclusive():
        policy = Policy.current()
        for setting, after in settings.items():
            before = getattr(policy, setting)
            if before != after:
                setattr(policy, setting, after)
                change = {"setting": setting, "before": str(before), "after": str(after)}
                PolicyChange.objects.create(actor=actor, **change)
                record(actor, "setting.changed", None, **change)
        policy.full_clean()
        policy.save()
    return policy
