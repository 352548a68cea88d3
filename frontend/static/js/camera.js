// The browser's camera, for desks with no scanner.

const FAULTS = {
  NotAllowedError: "The browser may not use the camera. Allow it in the address bar, then try again.",
  NotFoundError: "No camera was found. Plug one in, or choose Files.",
  NotReadableError: "Another program is using the camera. Close it, then try again.",
};

export class Camera {
  #wanted = false;

  constructor(panel) {
    this.video = panel.querySelector("video");
    this.fault = panel.querySelector("[data-fault]");
    this.shutter = panel.querySelector("[data-shutter]");
    this.picker = panel.querySelector("select");
    this.picker.addEventListener("change", () => this.start());
    panel.querySelector("[data-retry]").addEventListener("click", () => {
      this.picker.replaceChildren(); // The one that was picked may be gone.
      this.start();
    });
  }

  async start() {
    this.stop();
    this.#wanted = true;
    this.fault.hidden = true;
    if (!navigator.mediaDevices) return this.#fail("Browsers offer the camera only over HTTPS, or on the site's own computer.");
    const device = this.picker.value ? { deviceId: { exact: this.picker.value } } : { facingMode: "environment" };
    try {
      const stream = await navigator.mediaDevices.getUserMedia({ video: { width: 1920, height: 1440, ...device } });
      if (!this.#wanted || this.video.srcObject) return stream.getTracks().forEach((track) => track.stop());
      this.video.srcObject = stream;
      const [track] = stream.getVideoTracks();
      // Its last frame stays in the video, and would be taken for the next person's hand.
      track.addEventListener("ended", () => this.#fail("The camera was disconnected. Plug it in, then try again."));
      await this.#listCameras(track.getSettings().deviceId);
      await this.video.play();
      this.shutter.disabled = false;
    } catch (error) {
      if (this.#wanted) this.#fail(FAULTS[error.name] ?? "The camera did not start. Try again, or choose Files.");
    }
  }

  stop() {
    this.#wanted = false;
    this.shutter.disabled = true;
    this.video.srcObject?.getTracks().forEach((track) => track.stop());
    this.video.srcObject = null;
  }

  /** The picture as the camera sees it. A mirrored one would turn a right hand into a left. */
  async photograph() {
    const canvas = new OffscreenCanvas(this.video.videoWidth, this.video.videoHeight);
    canvas.getContext("2d").drawImage(this.video, 0, 0);
    return new File([await canvas.convertToBlob({ type: "image/jpeg", quality: 0.95 })], "camera.jpg");
  }

  async #listCameras(current) {
    const cameras = (await navigator.mediaDevices.enumerateDevices()).filter(({ kind }) => kind === "videoinput");
    this.picker.replaceChildren(...cameras.map(({ label, deviceId }) => new Option(label, deviceId, false, deviceId === current)));
    this.picker.hidden = cameras.length < 2;
  }

  #fail(advice) {
    this.stop();
    this.fault.querySelector("p").textContent = advice;
    this.fault.hidden = false;
  }
}
