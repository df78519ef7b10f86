FROM python:3.11-slim

COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt /src \
    && useradd --create-home melil \
    && install -d -o melil /data

USER melil
# Compiled kernels and the language model are kept with the data, so a new container starts warm.
ENV MELIL_DATA_DIR=/data NUMBA_CACHE_DIR=/data/cache/numba HF_HOME=/data/cache/models PYTHONUNBUFFERED=1
EXPOSE 8000
CMD ["melil", "serve", "--host", "0.0.0.0", "--port", "8000"]
