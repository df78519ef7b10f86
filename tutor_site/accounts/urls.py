from django.urls import path

from tutor_site.accounts import invitations, logins, own, people, pupils
from tutor_site.accounts.audit import audit
from tutor_site.accounts.first_admin import first_admin

app_name = "accounts"
urlpatterns = [
    path("login/", logins.Login.as_view(), name="login"),
    path("logout/", logins.log_out, name="logout"),
    path("first-admin/<slug:secret>/", first_admin, name="first-admin"),
    path("invited/<slug:secret>/", invitations.accept, name="accept"),
    path("reset/<slug:uidb64>/<slug:token>/", logins.Reset.as_view(), name="reset"),
    path("pupils/<int:seat>/password-code/", pupils.password_code, name="password-code"),
    path("new-password/", pupils.new_password, name="new-password"),
    path("me/no-resets/", pupils.end_resets, name="end-resets"),
    path("me/", own.account, name="account"),
    path("me/password/", own.change_password, name="password"),
    path("me/tokens/", own.new_token, name="new-token"),
    path("me/tokens/<int:pk>/revoke/", own.revoke_token, name="revoke-token"),
    path("people/", people.people, name="people"),
    path("people/<int:pk>/", people.person, name="person"),
    path("people/<int:pk>/role/", people.set_role, name="role"),
    path("people/<int:pk>/active/", people.set_active, name="active"),
    path("people/<int:pk>/reset-link/", people.reset_link, name="reset-link"),
    path("people/invitations/", invitations.invite, name="invite"),
    path("people/invitations/<int:pk>/cancel/", invitations.cancel, name="cancel-invitation"),
    path("people/audit/", audit, name="audit"),
]
