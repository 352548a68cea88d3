from functools import cached_property
from http import HTTPStatus

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from handweb.accounts import staff
from handweb.accounts.keys import create_key, revoke_key
from handweb.accounts.models import ApiKey, User
from handweb.accounts.roles import Action
from handweb.api.base import Calls, routes


class UserSerializer(serializers.ModelSerializer):
    # Declared, so that a name in use is the rule's 409 and not this serializer's 400.
    username = serializers.CharField(max_length=150, validators=[User.username_validator])
    # Without a default, a form that leaves it out would count as an unticked box.
    is_active = serializers.BooleanField(default=True, help_text="Whether they can sign in.")
    locked_out = serializers.SerializerMethodField()

    class Meta:
        model = User
        read_only_fields = ["id", "last_login"]
        fields = [
            *["username", "first_name", "last_name", "role", "is_active", "locked_out"],
            *read_only_fields,
        ]

    @cached_property
    def _locked(self) -> set[str]:
        return staff.locked_usernames()

    def get_locked_out(self, user: User) -> bool:
        return user.username in self._locked


class InvitedUserSerializer(UserSerializer):
    password_link = serializers.SerializerMethodField(help_text="It works once, for a day.")

    class Meta(UserSerializer.Meta):
        fields = [*UserSerializer.Meta.fields, "password_link"]

    def get_password_link(self, user: User) -> str:
        return self.context["request"].build_absolute_uri(staff.password_path(user))


class Users(mixins.ListModelMixin, mixins.RetrieveModelMixin, Calls):
    """Staff accounts."""

    requires = {"*": Action.MANAGE_SITE}
    queryset = User.objects.order_by("username")
    serializer_class = UserSerializer
    filterset_fields = ["role", "is_active"]

    def _invitation(self, user: User, status: int = HTTPStatus.OK) -> Response:
        invited = InvitedUserSerializer(user, context=self.get_serializer_context())
        return Response(invited.data, status)

    @extend_schema(responses={201: InvitedUserSerializer})
    def create(self, request: Request) -> Response:
        """Create an account, and a link at which its owner chooses a password."""
        user = staff.add_user(self.actor, **self.valid(UserSerializer))
        return self._invitation(user, HTTPStatus.CREATED)

    def partial_update(self, request: Request, pk: str) -> Response:
        """Change an account, or switch it off. The last administrator stays one."""
        changes = self.changes_to(user := self.get_object(), UserSerializer)
        return self.answer(staff.change_user(user, self.actor, **changes))

    @extend_schema(request=None, responses=InvitedUserSerializer)
    @action(["POST"], detail=True, url_path="reset-password")
    def reset_password(self, request: Request, pk: str) -> Response:
        """End the user's password and sessions, and make a link for choosing a new one."""
        staff.reset_password(user := self.get_object(), self.actor)
        return self._invitation(user)

    @extend_schema(request=None)
    @action(["POST"], detail=True, url_path="clear-lockout")
    def clear_lockout(self, request: Request, pk: str) -> Response:
        """Forget the user's wrong passwords."""
        staff.clear_sign_in_lockout(user := self.get_object(), self.actor)
        return self.answer(user)


class KeySerializer(serializers.ModelSerializer):
    class Meta:
        model = ApiKey
        read_only_fields = ["id", "prefix", "created_at", "revoked_at", "last_minute_used"]
        fields = ["name", "role", "calls_per_minute", *read_only_fields]
        extra_kwargs = {"calls_per_minute": {"required": False}}


class IssuedKeySerializer(KeySerializer):
    key = serializers.SerializerMethodField(help_text="It can't be shown again.")

    class Meta(KeySerializer.Meta):
        fields = [*KeySerializer.Meta.fields, "key"]

    def get_key(self, key: ApiKey) -> str:
        return self.context["secret"]


class Keys(mixins.ListModelMixin, mixins.RetrieveModelMixin, Calls):
    """API keys."""

    requires = {"*": Action.MANAGE_SITE}
    queryset = ApiKey.objects.all()
    serializer_class = KeySerializer
    filterset_fields = ["role"]

    @extend_schema(responses={201: IssuedKeySerializer})
    def create(self, request: Request) -> Response:
        """Create a key."""
        key, secret = create_key(actor=self.actor, **self.valid(KeySerializer))
        issued = IssuedKeySerializer(key, context={"secret": secret})
        return Response(issued.data, HTTPStatus.CREATED)

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def revoke(self, request: Request, pk: str) -> Response:
        """Stop a key from working, at once and for good."""
        revoke_key(key := self.get_object(), self.actor)
        return self.answer(key)


urlpatterns = routes(users=Users, keys=Keys)
