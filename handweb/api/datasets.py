from http import HTTPStatus
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from handweb.accounts.roles import Action
from handweb.api.base import Calls
from handweb.api.pagination import ListPages
from handweb.evaluations.datasets import erase_dataset, register_dataset, set_retention, view_labels
from handweb.evaluations.models import Dataset

DESCRIBED = ["name", "source", "keep_until", "dpi"]


class DatasetSerializer(serializers.ModelSerializer):
    class Meta:
        model = Dataset
        read_only_fields = ["id", "reading", "images", "people", "synthetic", "created_at"]
        fields = [*DESCRIBED, *read_only_fields]


class NewDatasetSerializer(serializers.ModelSerializer):
    content = serializers.FileField(help_text="A ZIP archive of labelled images.")

    class Meta:
        model = Dataset
        fields = [*DESCRIBED, "content"]


class RetentionSerializer(serializers.Serializer):
    keep_until = serializers.DateField()


class LabelSerializer(serializers.Serializer):
    file = serializers.CharField()
    subject = serializers.CharField(allow_blank=True)
    visit = serializers.CharField(allow_blank=True)
    hand = serializers.CharField(allow_blank=True)


class Datasets(mixins.ListModelMixin, mixins.RetrieveModelMixin, Calls):
    """Labelled images for evaluations, apart from the gallery."""

    requires = {"list": Action.EVALUATE, "retrieve": Action.EVALUATE, "*": Action.MANAGE_SITE}
    serializer_class = DatasetSerializer

    def get_queryset(self) -> QuerySet[Any]:
        return Dataset.objects.usable()

    @extend_schema(
        request={"multipart/form-data": NewDatasetSerializer}, responses={201: DatasetSerializer}
    )
    def create(self, request: Request) -> Response:
        """Register a data set. `reading` in the answer says how identities were found."""
        dataset = register_dataset(actor=self.actor, **self.valid(NewDatasetSerializer))
        return self.answer(dataset, HTTPStatus.CREATED)

    @extend_schema(request=RetentionSerializer)
    @action(["POST"], detail=True)
    def retention(self, request: Request, pk: str) -> Response:
        """Change the day after which it is erased."""
        dataset, given = self.get_object(), self.valid(RetentionSerializer)
        return self.answer(set_retention(dataset, actor=self.actor, **given))

    @extend_schema(responses={204: None})
    def destroy(self, request: Request, pk: str) -> Response:
        """Erase it now. Finished reports stay, and can't be run again."""
        erase_dataset(self.get_object(), self.actor)
        return Response(status=HTTPStatus.NO_CONTENT)

    @extend_schema(responses=LabelSerializer(many=True), filters=False)
    @action(["GET"], detail=True, pagination_class=ListPages)
    def labels(self, request: Request, pk: str) -> Response:
        """How each file's identity was read."""
        return self.page_of(view_labels(self.get_object(), self.actor).labels, LabelSerializer)
