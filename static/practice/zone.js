// Tells the server this device's time zone, by which a new learner's days are counted.
document.cookie = `zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}; path=/; samesite=lax`;
