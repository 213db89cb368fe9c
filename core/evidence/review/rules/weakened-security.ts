import { anyOf, countAdded, hitAt, sightings, type Rule } from '../rule';

const TRUSTS_ANY_SERVER = anyOf(
  /\b(verify|verify_ssl|check_hostname) *= *False|\bCERT_NONE\b|_create_unverified_context|\bVERIFY_NONE\b/,
  /rejectUnauthorized *: *false|NODE_TLS_REJECT_UNAUTHORIZED|InsecureSkipVerify *[:=] *true|danger_accept_invalid_\w+\(true/,
  /NoopHostnameVerifier|ALLOW_ALL_HOSTNAME|ValidationCallback.*=> *true|CURLOPT_SSL_VERIFY(PEER|HOST), *(false|0)/,
);
const OPENS_ACCESS =
  /\b[cC]hmod\w*\b.*\b(0o?)?777\b|@csrf_exempt|\bpermission_classes *= *[[(] *(\w+\.)?AllowAny|\.permitAll\(\)|csrf\(\)\.disable|\[AllowAnonymous\]|skip_before_action :(authenticate|authorize|verify_auth)/;
const CHECKS_ACCESS = anyOf(
  /@(\w+\.)?(login_required|permission_required|csrf_protect|PreAuthorize|Secured|RolesAllowed|UseGuards)\b|\[Authorize\b|before_action :auth/,
  /\b(if|unless)\b.*\b(has_?[pP]erm\w*|[iI]s_?([aA]uthenticated|[aA]uthorized|[aA]dmin|[sS]uperuser|[sS]taff))\b/,
  /\b(check_?[pP]ermissions?|require_?([aA]uth|[aA]dmin|[lL]ogin)\w*|authorize!?)\(/,
);

export const weakenedSecurity: Rule = {
  name: 'weakened-security',
  criterion: 'side-effects',
  severity: 'warning',
  summary: 'Certificate checks are turned off, access is opened to all, or a permission check is removed.',
  check({ source }) {
    const removed = sightings(
      source.filter(({ kind }) => kind !== 'delete'),
      CHECKS_ACCESS,
      'code',
      'removed',
    );
    return [
      ...sightings(source, TRUSTS_ANY_SERVER).map((sighting) =>
        hitAt(sighting, "The server's certificate is no longer checked, so anyone on the path can pose as it."),
      ),
      ...sightings(source, OPENS_ACCESS).map((sighting) => hitAt(sighting, 'This opens access to everyone.')),
      ...(removed.length && countAdded(source, CHECKS_ACCESS) < 0 ? removed : []).map((sighting) =>
        hitAt(sighting, 'A permission check is removed.'),
      ),
    ];
  },
};
