FROM python:3.12-slim-bookworm

RUN apt-get update \
    && apt-get install -y --no-install-recommends libsane1 \
    && rm -rf /var/lib/apt/lists/*

COPY requirements.txt /src/
RUN pip install --no-cache-dir -r /src/requirements.txt
COPY . /src
RUN pip install --no-cache-dir --no-deps /src && rm -r /src

# 999 is also the user of the PostgreSQL and Redis images, which read the generated passwords.
RUN groupadd --gid 999 handweb \
    && useradd --uid 999 --gid 999 --create-home handweb \
    && install -d -o 999 -g 999 -m 700 /data /keys /passwords
USER 999:999
WORKDIR /home/handweb
ENV HANDWEB_DATA=/data HANDWEB_KEYS=/keys PYTHONUNBUFFERED=1

EXPOSE 8000
CMD ["handweb", "web", "--bind=0.0.0.0:8000"]
