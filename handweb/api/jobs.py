from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from handweb.accounts.jobs import jobs_visible_to
from handweb.accounts.roles import Action
from handweb.api.base import Calls, routes
from handweb.jobs import queue
from handweb.jobs.models import Job


class JobSerializer(serializers.ModelSerializer):
    class Meta:
        model = Job
        fields = [
            *["id", "kind", "target", "state", "progress", "note", "error"],
            *["created_at", "finished_at"],
        ]


class Jobs(mixins.ListModelMixin, mixins.RetrieveModelMixin, Calls):
    """Background work. An administrator's key sees everyone's jobs, any other its own."""

    requires = {"*": Action.FOLLOW_JOBS}
    queryset = Job.objects.all()
    serializer_class = JobSerializer
    filterset_fields = ["state", "kind", "queue"]

    def filter_queryset(self, jobs: QuerySet[Any]) -> QuerySet[Any]:
        return super().filter_queryset(jobs_visible_to(self.key))

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def cancel(self, request: Request, pk: str) -> Response:
        """Stop a job."""
        queue.cancel(job := self.get_object())
        return self.answer(job)


urlpatterns = routes(jobs=Jobs)
