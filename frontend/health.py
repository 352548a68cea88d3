from http import HTTPStatus

from django.http import HttpRequest, JsonResponse

from frontend.access import public
from handweb.jobs.health import silent_queues


@public
def healthz(request: HttpRequest) -> JsonResponse:
    """200 when the database answers and every queue has a worker."""
    silent = silent_queues()
    status = HTTPStatus.SERVICE_UNAVAILABLE if silent else HTTPStatus.OK
    return JsonResponse({"ready": not silent, "queues_without_a_worker": silent}, status=status)
