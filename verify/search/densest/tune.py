P=dict(tau=.14,gain=3.,ex=14.,mom=.8,eq=.6,cut=1.3,th=11.,cf=1.,its=30,orth=10,add=3.,tol=.02,spare=4,small=1e-3,patience=3.,minr=2,br=1.,up=1.03,cos=-.3,r0=3.6,rk=1.)
P.update(sm=.25,spec=.5,down=.7,p0=.6,decay=.6,nocut=2.)
